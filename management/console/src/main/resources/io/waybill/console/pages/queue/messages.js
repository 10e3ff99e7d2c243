// A queue's messages, oldest first, a page at a time. Browsing takes nothing from the queue.
import { skipDamagedButton } from '../../actions/damaged.js';
import { read } from '../../app/api.js';
import { h } from '../../app/dom.js';
import { age, bytes, count, counted } from '../../app/format.js';
import { hrefWith } from '../../app/route.js';
import { badge, button, card, empty, muted } from '../../parts/layout.js';
import { whereLink } from '../../parts/links.js';
import { toneOf } from '../../parts/state.js';
import { table } from '../../parts/table.js';
import { openMessage } from './message.js';

/** @import { Message, Queue } from '../../app/types.js' */

const PAGE_MESSAGES = 25;
const PREVIEW_BYTES = 160;
/** The API pages forwards only, so the address carries the starts of this many earlier pages. */
const MAX_TRAIL = 50;

/** @param {Queue} queue @param {Record<string, string>} params */
export async function messagesTab({ name, depth }, { from }) {
  const trail = from?.split('-') ?? [];
  /** @type {{messages: Message[], next?: number}} */
  const { messages, next } = await read(['queues', name, 'messages'], {
    from: trail.at(-1),
    limit: PAGE_MESSAGES,
    previewBytes: PREVIEW_BYTES,
  });
  if (messages.length === 0 && !from) {
    return card(null, empty('done', 'This queue is empty', 'The Trace tab shows the messages that passed through it.'));
  }
  /** @param {string} label @param {(string | number)[]} starts */
  const turn = (label, starts) =>
    h('a.button', { key: label, href: hrefWith({ from: starts.slice(-MAX_TRAIL).join('-') }) }, label);
  return card(null, [
    messages.length
      ? messageTable(name, messages)
      : empty('done', 'Nothing is left from here on', 'These messages have left the queue.'),
    h(
      'div.card-foot',
      null,
      `${count(messages.length)} of ${counted(depth, 'message')}, oldest first`,
      h(
        'nav.actions',
        { 'aria-label': 'Pages' },
        from && [turn('First', []), turn('Previous', trail.slice(0, -1))],
        next !== undefined && turn('Next', [...trail, next]),
      ),
    ),
  ]);
}

/** @param {string} queue @param {Message[]} messages */
function messageTable(queue, messages) {
  return table(
    'Messages',
    [
      {
        title: 'Message',
        cell: ({ id, body }) => [
          h('span.clipped', null, body.text || muted(`${body.type}, ${bytes(body.size)}`)),
          h('small', null, whereLink(id, 'id')),
        ],
      },
      { title: 'Group', cell: ({ group }) => (group ? h('span.clipped', null, group) : muted('–')) },
      {
        title: 'State',
        cell: (message) => h('span', { title: message.explanation }, badge(message.reason, toneOf(message))),
      },
      { title: 'Deliveries', style: 'number', cell: ({ deliveries }) => count(deliveries) },
      { title: 'Age', style: 'number', cell: ({ storedAt }) => age(storedAt) },
      {
        cell: (message) =>
          h(
            'div.actions',
            null,
            message.reason === 'damaged' && skipDamagedButton(message.id),
            button('Open', () => openMessage(queue, message), message.id),
          ),
      },
    ],
    messages,
    ({ position }) => String(position),
  );
}
