// How each state of a message looks. Colour never stands alone: the words are always there.
import { h } from '../app/dom.js';
import { phrase } from '../app/format.js';
import { badge } from './layout.js';

/** @import { Whereabouts } from '../app/types.js' */

/** @type {Record<string, string>} */
const TONES = { waiting: 'warn', 'in-flight': 'accent', consumed: 'good', 'dead-lettered': 'bad', gone: 'other' };

/** @param {Whereabouts} whereabouts */
export const toneOf = ({ state, reason }) => (reason === 'damaged' ? 'bad' : (TONES[state] ?? 'plain'));

/** @param {Whereabouts} whereabouts */
export function stateBadges(whereabouts) {
  return h(
    'span.badges',
    null,
    badge(phrase(whereabouts.state), toneOf(whereabouts)),
    ' ',
    badge(whereabouts.reason, toneOf(whereabouts)),
  );
}

/**
 * The state, its reason, and the sentence that explains them.
 * @param {Whereabouts} whereabouts
 * @param {import('../app/dom.js').Content} remedy
 */
export function verdict(whereabouts, remedy) {
  return h(
    'div.verdict',
    { 'data-tone': toneOf(whereabouts) },
    stateBadges(whereabouts),
    h('p.sentence', null, whereabouts.explanation),
    remedy,
  );
}
