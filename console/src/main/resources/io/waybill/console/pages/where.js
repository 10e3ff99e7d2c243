// "Where is my message?": the sentence, then the timeline, and always how far back the search looked.
import { read } from '../app/api.js';
import { h } from '../app/dom.js';
import { clock, counted, moment, phrase } from '../app/format.js';
import { href, hrefWith } from '../app/route.js';
import { badge, card, empty, muted, pageHead } from '../parts/layout.js';
import { destinationLink, whereLink } from '../parts/links.js';
import { toneOf, verdict } from '../parts/state.js';
import { timeline } from '../parts/timeline.js';

/** @import { Findings, FoundMessage, Page } from '../app/types.js' */

const MAX_MATCHES = 50;
const MAX_GAPS = 5;
/** Of several matches, the one that is most likely missed is shown first. */
const MOST_MISSED = ['waiting', 'dead-lettered', 'gone', 'in-flight'];

/**
 * For each reason, the tab of the queue's page where something can be done.
 * @type {Record<string, string[]>}
 */
const REMEDIES = {
  'group-parked': ['groups', 'Act on the group'],
  'retry-backoff': ['groups', 'Act on the group'],
  'behind-group-head': ['groups', 'See what holds the group up'],
  'held-by-consumer': ['consumers', 'See the consumers'],
  'consumers-full': ['consumers', 'See the consumers'],
  'no-matching-consumer': ['consumers', 'See the selectors'],
  'receive-paused': ['', 'Go to the queue to resume it'],
};

/** What was shown for the last search, so that new matches do not take it from under the reader. */
let pinned = { search: '', match: '' };

/** @param {FoundMessage} message */
const matchKey = ({ id, subscription }) => (subscription ? `${id} ${subscription}` : id);

/** @type {Page} */
export async function wherePage({ key, by, destination, show }) {
  if (!key && !destination) {
    return [
      pageHead('Find a message'),
      card(
        null,
        empty('search', 'Every message is traced, with nothing to switch on', [
          'Type a message id, a correlation id, a group, or the value of a property listed in ',
          h('code', null, 'trace.search'),
          ' into the box above. Press ',
          h('kbd', null, '/'),
          ' to get there from any page.',
        ]),
      ),
    ];
  }
  /** @type {Findings} */
  const findings = await read(['messages'], { ...(key ? { key, by } : { destination }), limit: MAX_MATCHES });
  const { messages } = findings;
  const chosen = choose(messages, show, key ?? destination);
  return [
    pageHead(key ? ['Where is “', key, '”?'] : ['Recent messages on ', destination], reach(findings)),
    gaps(findings),
    chosen
      ? h('div.findings', null, messages.length > 1 && matches(messages, chosen), answer(chosen))
      : card(
          null,
          empty('search', 'No such message has been seen', [
            'Nothing that matches reached this broker in the time searched. Keys are exact and case-sensitive, and a property is found only if ',
            h('code', null, 'trace.search'),
            ' listed it when the message was sent.',
          ]),
        ),
  ];
}

/**
 * @param {FoundMessage[]} messages
 * @param {string | undefined} asked
 * @param {string} search
 */
function choose(messages, asked, search) {
  const wanted = asked ?? (pinned.search === search && pinned.match);
  const chosen =
    messages.find((message) => matchKey(message) === wanted) ??
    MOST_MISSED.map((state) => messages.find((message) => message.state === state)).find(Boolean) ??
    messages.at(0);
  pinned = { search, match: chosen ? matchKey(chosen) : '' };
  return chosen;
}

/** @param {Findings} findings */
function reach({ messages, more, searchedSince }) {
  return [
    counted(messages.length, 'result'),
    more && ', and there may be older ones',
    ' · searched back to ',
    moment(searchedSince),
  ];
}

/** @param {Findings} findings */
function gaps({ gaps: all }) {
  return (
    all.length > 0 &&
    h(
      'ul.muted',
      null,
      all.length > MAX_GAPS && h('li', null, `The latest of ${all.length} gaps:`),
      all
        .slice(-MAX_GAPS)
        .map(({ from, to, cause }) =>
          h(
            'li',
            null,
            badge('gap', 'warn'),
            ` The trace lacks events from ${moment(from)} to ${moment(to)}: ${cause}`,
          ),
        ),
    )
  );
}

/** @param {FoundMessage[]} messages @param {FoundMessage} chosen */
function matches(messages, chosen) {
  return h(
    'nav.card.matches',
    { 'aria-label': 'Results' },
    h(
      'ul',
      null,
      messages.map((message) =>
        h(
          'li',
          { key: matchKey(message) },
          h(
            'a',
            { href: hrefWith({ show: matchKey(message) }), 'aria-current': message === chosen && 'true' },
            h(
              'span.match-head',
              null,
              badge(phrase(message.state), toneOf(message)),
              message.events.length > 0 && muted(clock(message.events[0].time)),
            ),
            h('strong.clipped', { title: message.id }, message.correlationId ?? message.id),
            h(
              'small.muted.clipped',
              null,
              message.reason,
              ' · ',
              message.subscription ?? message.destination.replace('queue://', ''),
            ),
          ),
        ),
      ),
    ),
  );
}

/** @param {FoundMessage} message */
function answer(message) {
  const { id, destination, subscription, group, correlationId, broker } = message;
  const particulars = [
    ['Message id', whereLink(id, 'id')],
    ['Destination', destinationLink(destination)],
    ['Subscription', subscription],
    ['Group', group && whereLink(group, 'group')],
    ['Correlation id', correlationId && whereLink(correlationId, 'correlation-id')],
    ['Broker', broker],
  ];
  return h(
    'article.card.answer',
    { key: matchKey(message) },
    verdict(message, remedy(message)),
    h(
      'dl.particulars',
      null,
      particulars.map(([name, value]) => value && h('div', null, h('dt', null, name), h('dd', null, value))),
    ),
    timeline(message),
  );
}

/** @param {FoundMessage} message */
function remedy({ state, reason, destination, group }) {
  const [tab, label] =
    state === 'dead-lettered' ? ['dead-letters', 'Go to the dead letters'] : (REMEDIES[reason] ?? []);
  if (!label || !destination.startsWith('queue://') || (tab === 'groups' && !group)) return null;
  return h('a.button', { href: href('queues', { name: destination.replace('queue://', ''), tab }) }, label);
}
