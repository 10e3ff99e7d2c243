// Starts the console, and draws the page that the address names at every refresh.
import { clusterView } from '../pages/cluster.js';
import { followerBanner, outageBanner, stallBanner } from '../parts/banners.js';
import { card, empty, pageHead } from '../parts/layout.js';
import { LoginNeeded, NotLeading, read, Refused, Unreachable } from './api.js';
import { render, shell } from './dom.js';
import { adoptClock } from './format.js';
import { startKeyboard } from './keyboard.js';
import { refresh, showReachable, startLive } from './live.js';
import { currentRoute, href } from './route.js';
import { sample } from './samples.js';
import { menu, sectionAt } from './sections.js';
import { askForLogin, isAskingForLogin, showAccount } from './session.js';
import { startThemeSwitch } from './theme.js';

/** @import { Content } from './dom.js' */
/** @import { Route } from './route.js' */
/** @import { Broker, Cluster } from './types.js' */

const page = shell('page');
const searchKey = /** @type {HTMLInputElement} */ (shell('search-key'));

/** @type {Broker | undefined} */
let lastRead;
/** @type {string | undefined} */
let shownSubject;

/** @returns {Promise<Broker>} */
async function readBroker() {
  const everything = { system: 'true' };
  const [overview, queues, topics] = await Promise.all([
    read(['overview']),
    read(['queues'], everything),
    read(['topics'], everything),
    showAccount(),
  ]);
  return { overview, queues, topics };
}

/** @param {() => boolean} isCurrent */
async function draw(isCurrent) {
  if (isAskingForLogin()) return;
  const route = currentRoute();
  try {
    await drawBroker(route, isCurrent).catch((failure) => {
      if (!(failure instanceof NotLeading)) throw failure;
      return drawFollower(failure, isCurrent);
    });
  } catch (failure) {
    if (!isCurrent()) return;
    if (failure instanceof LoginNeeded) return askForLogin();
    showOutage(/** @type {Error} */ (failure));
    if (subjectOf(route) !== shownSubject) show(route, pageHead(sectionAt(route.section).title));
  }
}

/** @param {Route} route @param {() => boolean} isCurrent */
async function drawBroker(route, isCurrent) {
  const broker = await readBroker();
  if (!isCurrent()) return;
  adoptClock(broker.overview.time);
  sample(broker);
  lastRead = broker;
  const content = await contentOf(route, broker);
  if (!isCurrent()) return;
  showOutage(undefined);
  render(shell('stalls'), stallBanner(broker.overview.stalls));
  show(route, content);
}

/**
 * A node that does not lead knows only the cluster. The address stays, to be opened on the leader, or here once this
 * node leads.
 * @param {NotLeading} refusal
 * @param {() => boolean} isCurrent
 */
async function drawFollower(refusal, isCurrent) {
  /** @type {Cluster} */
  const cluster = await read(['cluster']).catch((failure) => {
    throw failure instanceof LoginNeeded ? failure : refusal;
  });
  if (!isCurrent()) return;
  lastRead = undefined;
  showOutage(undefined);
  render(shell('stalls'), followerBanner(cluster));
  show({ section: 'cluster', params: {} }, clusterView(cluster));
}

/**
 * A refusal is the page's own trouble; silence is the whole console's.
 * @param {Route} route
 * @param {Broker} broker
 */
async function contentOf({ section, params }, broker) {
  const { title, page: describe } = sectionAt(section);
  try {
    return await describe(params, broker);
  } catch (failure) {
    if ([Unreachable, LoginNeeded, NotLeading].some((kind) => failure instanceof kind)) throw failure;
    if (!(failure instanceof Refused)) reportError(failure);
    return [
      pageHead(title),
      card(null, empty('warning', 'This cannot be shown', /** @type {Error} */ (failure).message)),
    ];
  }
}

/** @param {Error | undefined} failure */
function showOutage(failure) {
  showReachable(!failure);
  page.parentElement?.toggleAttribute('data-stale', Boolean(failure));
  render(shell('outage'), failure && outageBanner(failure.message, lastRead?.overview.time));
}

/**
 * What a page is about. Its other parameters, such as a tab or a filter, change it in place.
 * @param {Route} route
 */
function subjectOf({ section, params }) {
  return JSON.stringify([section, params.name, params.key, params.destination]);
}

/** @param {Route} route @param {Content} content */
function show(route, content) {
  const first = shownSubject === undefined;
  const arriving = subjectOf(route) !== shownSubject;
  const focused = document.activeElement;
  shownSubject = subjectOf(route);
  if (arriving) page.replaceChildren();
  render(page, content);
  render(shell('sections'), menu(route.section, lastRead));
  document.title = [
    route.params.name ?? route.params.key,
    sectionAt(route.section).title,
    lastRead?.overview.name,
    'Waybill',
  ]
    .filter(Boolean)
    .join(' · ');
  if (arriving) {
    scrollTo(0, 0);
    if (focused !== searchKey || !searchKey.value) searchKey.value = route.params.key ?? '';
  }
  if ((arriving && !first && focused !== searchKey) || !focused?.isConnected) page.focus({ preventScroll: true });
}

shell('search').onsubmit = (event) => {
  event.preventDefault();
  const target = href('where', { key: searchKey.value.trim() });
  page.focus({ preventScroll: true });
  if (location.hash === target) refresh();
  else location.hash = target;
};
shell('skip').onclick = () => page.focus();

startThemeSwitch();
startKeyboard();
render(shell('sections'), menu(currentRoute().section, undefined));
startLive(draw);
if (currentRoute().section === '') searchKey.focus();
