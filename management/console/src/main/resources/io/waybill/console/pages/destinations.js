// What the pages about queues and about topics share.
import { h } from '../app/dom.js';
import { rate } from '../app/format.js';
import { amend, href } from '../app/route.js';
import { latestOf } from '../app/samples.js';
import { sparkline } from '../parts/charts.js';
import { badge, card, empty, pageHead } from '../parts/layout.js';
import { numeric } from '../parts/table.js';

/** @import { Kind } from '../actions/destination.js' */
/** @import { Destination } from '../app/types.js' */
/** @import { Column } from '../parts/table.js' */

/** @param {Destination} destination */
export function switchBadges({ system, receivePaused, sendPaused }) {
  return [
    system && badge('system'),
    receivePaused && badge('receiving paused', 'warn'),
    sendPaused && badge('sending paused', 'warn'),
  ];
}

/** @param {Kind} kind @returns {Column<Destination>[]} */
export function trafficColumns(kind) {
  /**
   * @param {string} title
   * @param {'inRate' | 'outRate'} field
   * @returns {Column<Destination>}
   */
  const rateColumn = (title, field) => {
    const latest = (/** @type {Destination} */ { name }) => latestOf(`${kind}://${name}`)?.[field];
    return numeric(
      title,
      (row) => latest(row) ?? 0,
      (_, row) => rate(latest(row)),
    );
  };
  return [
    numeric('Depth', ({ ledger }) => ledger.held),
    { title: 'Trend', cell: ({ name }) => sparkline(`${kind}://${name}`) },
    rateColumn('In', 'inRate'),
    rateColumn('Out', 'outRate'),
  ];
}

/** @param {string} label @param {boolean} checked */
export function systemSwitch(label, checked) {
  const onchange = (/** @type {any} */ event) => amend({ system: event.target.checked && 'yes' });
  return h('label.check', null, h('input', { type: 'checkbox', name: 'system', checked, onchange }), label);
}

/** @param {Kind} kind @param {string} name */
export function traceButton(kind, name) {
  return h('a.button', { href: href('where', { destination: `${kind}://${name}` }) }, 'Recent messages');
}

/** @param {Kind} kind @param {string} name */
export function missingDestination(kind, name) {
  return [
    pageHead(name, null, traceButton(kind, name)),
    card(
      null,
      empty(
        kind,
        `There is no such ${kind}`,
        'It was deleted, or no client has used it yet. Names are case-sensitive.',
      ),
    ),
  ];
}
