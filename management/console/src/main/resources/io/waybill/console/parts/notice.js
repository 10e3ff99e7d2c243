// Says how an action ended. A failure stays until it is dismissed.
import { h, render, shell } from '../app/dom.js';
import { icon } from './icon.js';

const MAX_NOTICES = 4;
const SUCCESS_SHOWN_MS = 8000;

/** @type {{key: number, text: string, tone: string}[]} */
let notices = [];
let issued = 0;

/** @param {string} text @param {'good' | 'bad'} tone */
export function notify(text, tone) {
  const key = ++issued;
  show([...notices, { key, text, tone }].slice(-MAX_NOTICES));
  if (tone === 'good') setTimeout(() => dismiss(key), SUCCESS_SHOWN_MS);
}

/** @param {number} key */
function dismiss(key) {
  show(notices.filter((notice) => notice.key !== key));
}

/** @param {typeof notices} next */
function show(next) {
  notices = next;
  render(
    shell('notices'),
    notices.map(({ key, text, tone }) =>
      h(
        'div.notice',
        { key, 'data-tone': tone },
        text,
        h('button.quiet', { type: 'button', 'aria-label': 'Dismiss', onclick: () => dismiss(key) }, icon('cross')),
      ),
    ),
  );
}
