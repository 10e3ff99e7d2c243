// Depth and rates over time.
import { h } from '../app/dom.js';
import { count, duration, rate, short } from '../app/format.js';
import { samplesOf, WINDOW_MS } from '../app/samples.js';
import { card } from './layout.js';

/** @import { Sample } from '../app/samples.js' */
/** @typedef {{label: string, tone: string, field: 'depth' | 'inRate' | 'outRate'}} Line */

/** @type {Line[]} */
const DEPTH = [{ label: 'Held', tone: 'accent', field: 'depth' }];
/** @type {Line[]} */
const RATES = [
  { label: 'In', tone: 'other', field: 'inRate' },
  { label: 'Out', tone: 'good', field: 'outRate' },
];

/** The time axis widens through these steps as samples gather. */
const SPANS_MS = [30_000, 60_000, 120_000, WINDOW_MS];
const BOX = { viewBox: '0 0 100 100', preserveAspectRatio: 'none' };

/** @param {string} address */
export function charts(address) {
  const samples = samplesOf(address);
  return h(
    'div.columns',
    null,
    chart('Depth', DEPTH, samples, (depth) => (depth === undefined ? '–' : count(depth))),
    chart('Messages a second', RATES, samples, rate),
  );
}

/** @param {string} address */
export function sparkline(address) {
  const samples = samplesOf(address);
  return h('svg.sparkline', { ...BOX, 'aria-hidden': 'true' }, plot(DEPTH[0], samples, ceiling(DEPTH, samples), true));
}

/**
 * @param {string} title
 * @param {Line[]} lines
 * @param {Sample[]} samples
 * @param {(value: number | undefined) => string} show
 */
function chart(title, lines, samples, show) {
  const top = ceiling(lines, samples);
  const span = duration(spanMs(samples));
  const labels = (/** @type {string[]} */ texts) => texts.map((text) => h('span', null, text));
  return card(
    title,
    h(
      'div.card-body.chart',
      null,
      h('div.axis.values', { 'aria-hidden': 'true' }, labels([top, top / 2, 0].map((value) => short(value)))),
      h(
        'svg',
        { ...BOX, role: 'img', 'aria-label': `${title} over the last ${span}: at most ${show(peak(lines, samples))}` },
        h('path.rules', { d: 'M0 0h100M0 50h100M0 100h100' }),
        lines.map((line) => plot(line, samples, top, lines.length === 1)),
      ),
      h('div.axis.times', { 'aria-hidden': 'true' }, labels([`${span} ago`, 'now'])),
    ),
    h(
      'ul.legend',
      null,
      lines.map(({ label, tone, field }) =>
        h('li', { 'data-tone': tone }, label, ' ', h('b', null, show(samples.at(-1)?.[field]))),
      ),
    ),
  );
}

/**
 * @param {Line} line
 * @param {Sample[]} samples
 * @param {number} top
 * @param {boolean} filled
 */
function plot({ tone, field }, samples, top, filled) {
  const known = samples.filter((sample) => sample[field] !== undefined);
  if (known.length === 0) return null;
  const nowMs = known[known.length - 1].timeMs;
  const xs = known.map(({ timeMs }) => (100 - (100 * (nowMs - timeMs)) / spanMs(samples)).toFixed(2));
  const points = known.map((sample, index) => `${xs[index]} ${(100 - (100 * Number(sample[field])) / top).toFixed(1)}`);
  // The closing h0 makes a lone sample show as a dot.
  const path = `M${points.join('L')}h0`;
  return h(
    'g.series',
    { 'data-tone': tone },
    filled && h('path.area', { d: `${path}V100H${xs[0]}z` }),
    h('path.line', { d: path }),
  );
}

/** @param {Sample[]} samples */
function spanMs(samples) {
  const coveredMs = (samples.at(-1)?.timeMs ?? 0) - (samples[0]?.timeMs ?? 0);
  return SPANS_MS.find((span) => span >= coveredMs) ?? WINDOW_MS;
}

/** @param {Line[]} lines @param {Sample[]} samples */
function peak(lines, samples) {
  return Math.max(0, ...lines.flatMap(({ field }) => samples.map((sample) => sample[field] ?? 0)));
}

/**
 * A round number above the peak, whose half is round too.
 * @param {Line[]} lines
 * @param {Sample[]} samples
 */
function ceiling(lines, samples) {
  const highest = Math.max(1, peak(lines, samples));
  const unit = 2 * 10 ** Math.floor(Math.log10(highest));
  return (Math.floor(highest / unit) + 1) * unit;
}
