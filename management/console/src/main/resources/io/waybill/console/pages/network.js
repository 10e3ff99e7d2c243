// Every broker that the bridges lead to: the drawing, each bridge, and all their queues.
import { read } from '../app/api.js';
import { crossingsOf } from '../app/crossings.js';
import { h } from '../app/dom.js';
import { age, count, counted, rate } from '../app/format.js';
import { badge, card, empty, muted, pageHead, toned } from '../parts/layout.js';
import { destinationLink } from '../parts/links.js';
import { networkMap, SITE_LOOKS } from '../parts/network-map.js';
import { filtered, filterField, numeric, table } from '../parts/table.js';

/** @import { Crossing } from '../app/crossings.js' */
/** @import { Network, Page, Site } from '../app/types.js' */

/** @type {Page} */
export async function networkPage() {
  /** @type {Network} */
  const network = await read(['network']);
  const { brokers } = network;
  if (brokers.length === 1) {
    return [
      pageHead('Network'),
      card(
        null,
        empty(
          'network',
          'This broker has no bridge',
          'A bridge forwards messages to another broker when a consumer there wants them. In waybill.yaml:',
          'network:\n  - {name: to-broker2, uri: "static:(tcp://broker2:61616)"}',
        ),
      ),
    ];
  }
  const crossings = crossingsOf(network);
  const down = crossings.filter(({ bridge }) => bridge.state !== 'up').length;
  return [
    pageHead('Network', [
      counted(brokers.length, 'broker'),
      ' · ',
      down ? toned(`${counted(down, 'bridge')} down`, 'bad') : 'every bridge is up',
    ]),
    card(null, [networkMap(brokers, crossings), silent(brokers)]),
    card('Bridges', bridgeTable(crossings)),
    card('Queues on every broker', queueTable(brokers), filterField('Filter by name')),
  ];
}

/** @param {Site[]} sites */
function silent(sites) {
  return sites
    .filter(({ trouble }) => trouble)
    .map(({ name, state, trouble }) =>
      h(
        'p.card-foot',
        { key: name },
        h('span', null, toned(name, SITE_LOOKS[state]?.[1] ?? 'bad'), `: ${trouble}, so its queues are not listed.`),
      ),
    );
}

/** @param {Crossing[]} crossings */
function bridgeTable(crossings) {
  return table(
    'Bridges',
    [
      {
        title: 'From → to',
        cell: ({ from, to, bridge }) => [`${from} → ${to}`, h('small', null, bridge.name, ' · ', bridge.address)],
      },
      {
        title: 'State',
        cell: ({ bridge: { state, since } }) => [
          badge(state, state === 'up' ? 'good' : 'bad'),
          since && h('small', null, 'for ', age(since)),
        ],
      },
      { title: 'Rate', style: 'number', cell: (crossing) => rate(crossing.rate) },
      { title: 'Forwarded', style: 'number', cell: ({ total }) => count(total) },
      {
        title: 'Backlog',
        style: 'number',
        cell: ({ backlog, bridge }) =>
          backlog === undefined ? muted('–') : toned(count(backlog), backlog > 0 && bridge.state !== 'up' && 'warn'),
      },
      {
        title: 'Last error',
        style: 'prose',
        cell: ({ bridge: { lastError, lastErrorAt } }) =>
          lastError ? [lastError, lastErrorAt && h('small', null, age(lastErrorAt), ' ago')] : muted('–'),
      },
    ],
    crossings,
    ({ key }) => key,
  );
}

/** @param {Site[]} sites */
function queueTable(sites) {
  const rows = sites
    .flatMap(({ name: broker, queues }, index) => queues.map((queue) => ({ ...queue, broker, own: index === 0 })))
    .toSorted((a, b) => a.name.localeCompare(b.name));
  if (rows.length === 0) return empty('queue', 'No broker has a queue yet', 'A queue is made when it is first used.');
  return [
    table(
      'Queues on every broker',
      [
        {
          title: 'Queue',
          order: ({ name }) => name,
          cell: ({ name, own }) => (own ? destinationLink(`queue://${name}`) : name),
        },
        { title: 'Broker', order: ({ broker }) => broker, cell: ({ broker }) => broker },
        numeric('Depth', ({ depth }) => depth),
        numeric('In flight', ({ inFlight }) => inFlight),
        numeric('Consumers', ({ consumers }) => consumers),
      ],
      filtered(rows, ({ name, broker }) => [name, broker]),
      ({ broker, name }) => JSON.stringify([broker, name]),
    ),
    sites
      .filter(({ queues, queueCount }) => queueCount > queues.length)
      .map(({ name, queues, queueCount }) =>
        h('p.card-foot', null, `Only the ${queues.length} deepest of ${count(queueCount)} queues on ${name}.`),
      ),
  ];
}
