// The small shapes that pages are put together from.
import { h } from '../app/dom.js';
import { icon } from './icon.js';

/** @import { Content } from '../app/dom.js' */

/**
 * @param {Content} title
 * @param {Content} [subtitle]
 * @param {Content} [actions]
 */
export function pageHead(title, subtitle, actions) {
  return h(
    'div.page-head',
    null,
    h('div', null, h('h1', null, title), subtitle && h('p', null, subtitle)),
    actions && h('div.actions', null, actions),
  );
}

/**
 * @param {string | null} title
 * @param {Content} content
 * @param {Content} [aside] stands opposite the title
 */
export function card(title, content, aside) {
  return h('section.card', { key: title }, title && h('div.card-head', null, h('h2', null, title), aside), content);
}

/**
 * Says why there is nothing here, and what would change that.
 * @param {string} symbol
 * @param {Content} headline
 * @param {Content} advice
 * @param {string} [command]
 */
export function empty(symbol, headline, advice, command) {
  return h(
    'div.empty',
    null,
    icon(symbol),
    h('strong', null, headline),
    h('p', null, advice),
    command && h('pre.body-text', null, command),
  );
}

/** @param {Content} text @param {string} [tone] */
export const badge = (text, tone = 'plain') => h('span.badge', { 'data-tone': tone }, text);

/** @param {Content} text @param {string | false} tone false for none */
export const toned = (text, tone) => (tone ? h('span.toned', { 'data-tone': tone }, text) : text);

/** @param {Content} text */
export const muted = (text) => h('span.muted', null, text);

/**
 * @param {string} label
 * @param {() => void} onclick
 * @param {string} [subject] tells a row's button from its like, for screen readers
 */
export function button(label, onclick, subject) {
  // As a key, the name keeps a refresh from turning the focused button into another one.
  const name = subject && `${label}: ${subject}`;
  return h('button', { key: name, type: 'button', onclick, 'aria-label': name }, label);
}

/**
 * Large numbers in a row.
 * @param {{label: string, value: Content, tone?: string | false}[]} items
 */
export function figures(items) {
  return h(
    'dl.card.figures',
    null,
    items.map(({ label, value, tone }) => h('div', { 'data-tone': tone }, h('dt', null, label), h('dd', null, value))),
  );
}

/**
 * Names with their values; a pair without a value is left out.
 * @param {Content[][]} pairs
 */
export function facts(pairs) {
  return h(
    'dl.facts',
    null,
    pairs.filter(([, value]) => value != null).map(([name, value]) => [h('dt', null, name), h('dd', null, value)]),
  );
}
