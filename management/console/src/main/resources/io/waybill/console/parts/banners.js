// What stands above every page when something is wrong.
import { skipDamagedButton } from '../actions/damaged.js';
import { h } from '../app/dom.js';
import { age, moment, phrase } from '../app/format.js';
import { icon } from './icon.js';
import { destinationLink, nodeLink, whereLink } from './links.js';

/** @import { Cluster, Stall } from '../app/types.js' */

const STALLS_UNFOLDED = 3;
const MAX_STALLS = 100;
/** The gravest first. */
const KINDS = ['io-error', 'disk-full', 'damaged', 'blocked-producers', 'no-progress'];

/** @param {Stall[]} stalls */
export function stallBanner(stalls) {
  if (stalls.length === 0) return null;
  const lines = stalls
    .toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))
    .slice(0, MAX_STALLS)
    .map(line);
  const tone = stalls.every(({ kind }) => kind === 'no-progress') ? 'warn' : 'bad';
  return h(
    'section.banner',
    { 'data-tone': tone, 'aria-label': 'Needs attention' },
    icon('warning'),
    h(
      'div',
      null,
      h('ul', null, lines.slice(0, STALLS_UNFOLDED)),
      lines.length > STALLS_UNFOLDED &&
        h(
          'details',
          null,
          h('summary', null, `${stalls.length - STALLS_UNFOLDED} more`),
          h('ul', null, lines.slice(STALLS_UNFOLDED)),
        ),
    ),
  );
}

/** @param {Stall} stall */
function line({ kind, destination, explanation, since, damagedId }) {
  const title = kind === 'io-error' ? 'I/O error' : phrase(kind);
  return h(
    'li',
    { key: `${kind} ${destination}` },
    h('strong', null, title, destination && [' on ', destinationLink(destination)], ' for ', age(since), '. '),
    explanation,
    damagedId && [' ', whereLink(damagedId, 'id', 'Timeline'), ' ', skipDamagedButton(damagedId)],
  );
}

/** @param {Cluster} cluster as a node sees it that does not serve */
export function followerBanner({ node, leader, members }) {
  const leading = members.find((member) => member.node === leader);
  const [headline, advice] = !leading
    ? ['The cluster has no leader. ', 'Clients wait until a majority of its nodes can reach each other and elect one.']
    : leader === node
      ? [`Node ${node} is taking office. `, 'The console carries on once it serves.']
      : [
          `This is node ${node}, and ${leader} leads. `,
          ['Queues and messages are on ', nodeLink(leading, "the leader's console", location.hash), '.'],
        ];
  return h(
    'section.banner',
    { 'data-tone': leading ? 'warn' : 'bad', 'aria-label': 'Not the leader' },
    icon(leading ? 'onward' : 'warning'),
    h('p', null, h('strong', null, headline), advice),
  );
}

/** @param {string} cause @param {string | undefined} lastAnswerTime */
export function outageBanner(cause, lastAnswerTime) {
  return h(
    'div.banner',
    { 'data-tone': 'bad' },
    icon('warning'),
    h(
      'p',
      null,
      h('strong', null, 'The broker cannot be read. '),
      cause,
      lastAnswerTime && ` What you see is from ${moment(lastAnswerTime)}.`,
      ' Check that it is running; the console carries on when it is back.',
    ),
  );
}
