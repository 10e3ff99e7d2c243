// Every queue, with its depth, its rates and what is wrong with it.
import { createButton } from '../actions/destination.js';
import { h } from '../app/dom.js';
import { age, count, counted } from '../app/format.js';
import { href } from '../app/route.js';
import { badge, card, empty, muted, pageHead, toned } from '../parts/layout.js';
import { filtered, filterField, numeric, table } from '../parts/table.js';
import { switchBadges, systemSwitch, trafficColumns } from './destinations.js';
import { queuePage } from './queue/page.js';

/** @import { Page, Queue, Stall } from '../app/types.js' */

/** @type {Page} */
export async function queuesPage(params, broker) {
  if (params.name) return queuePage(params, broker);
  const queues = broker.queues.filter((queue) => params.system || !queue.system);
  return [
    pageHead('Queues', counted(queues.length, 'queue'), [
      systemSwitch('System queues', Boolean(params.system)),
      filterField('Filter by name'),
      createButton('queue'),
    ]),
    card(
      null,
      queues.length
        ? queueTable(
            filtered(queues, (queue) => [queue.name]),
            broker.overview.stalls,
          )
        : noQueues(),
    ),
  ];
}

export function noQueues() {
  return empty(
    'queue',
    'No queues yet',
    'A queue appears when a client first sends to it or consumes from it. Try:',
    `waybill send orders "Hello" --url ${location.origin}`,
  );
}

/** @param {Queue[]} queues @param {Stall[]} stalls */
export function queueTable(queues, stalls) {
  const stalled = new Set(stalls.map((stall) => stall.destination));
  return table(
    'Queues',
    [
      {
        title: 'Queue',
        order: (queue) => queue.name,
        cell: (queue) =>
          h(
            'span.badges',
            null,
            h('a', { href: href('queues', { name: queue.name }) }, queue.name),
            stalled.has(`queue://${queue.name}`) && badge('stalled', 'warn'),
            queue.parkedGroups > 0 && badge(`${counted(queue.parkedGroups, 'group')} parked`, 'bad'),
            queue.quarantined > 0 && badge(`${count(queue.quarantined)} damaged`, 'bad'),
            switchBadges(queue),
          ),
      },
      ...trafficColumns('queue'),
      numeric('In flight', (queue) => queue.inFlight),
      numeric(
        'Consumers',
        (queue) => queue.consumers,
        (n, queue) => toned(count(n), n === 0 && queue.depth > 0 && 'warn'),
      ),
      numeric(
        'Oldest',
        ({ oldestStoredAt }) => (oldestStoredAt ? Date.now() - Date.parse(oldestStoredAt) : 0),
        (_, { oldestStoredAt }) => (oldestStoredAt ? age(oldestStoredAt) : muted('–')),
      ),
    ],
    queues,
    (queue) => queue.name,
  );
}
