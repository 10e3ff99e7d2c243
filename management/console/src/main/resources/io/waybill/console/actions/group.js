// What an operator can do about one group. Only the actions that its state allows are offered.
import { change } from '../app/api.js';
import { h } from '../app/dom.js';
import { ask, immediateButton } from '../parts/dialog.js';
import { button } from '../parts/layout.js';
import { skipDamagedButton } from './damaged.js';

/** @import { Group } from '../app/types.js' */

/** @param {string} queue @param {Group} group */
export function groupButtons(queue, { name, head, holder, parked, nextAttemptAt, state, reason }) {
  if (reason === 'damaged') return h('div.actions', null, skipDamagedButton(head));
  /** @param {string} action @param {string} done */
  const acting = (action, done) => async () => {
    await change('POST', ['queues', queue, 'groups', name, action], action === 'release' ? {} : { id: head });
    return done;
  };
  /**
   * @param {string} verb
   * @param {string} title
   * @param {string} consequence
   * @param {() => Promise<string>} run
   */
  const confirmed = (verb, title, consequence, run) =>
    button(verb, () => ask({ title, content: h('p', null, consequence), verb, destructive: true, run }), name);

  return h(
    'div.actions',
    null,
    (parked || nextAttemptAt) && immediateButton('Retry', acting('retry', `Group ${name} is tried again.`), name),
    state === 'waiting' && [
      confirmed(
        'Dead-letter',
        `Dead-letter the head of ${name}?`,
        `The group's oldest message, ${head}, goes to the dead-letter queue, and the group moves on.`,
        acting('dead-letter', `Dead-lettered the head of ${name}.`),
      ),
      confirmed(
        'Skip',
        `Skip the head of ${name}?`,
        `The group's oldest message, ${head}, is deleted for good, and the group moves on.`,
        acting('skip', `Skipped the head of ${name}.`),
      ),
    ],
    holder &&
      confirmed(
        'Release',
        `Release ${name} from its consumer?`,
        `Another consumer may then take the group. ${holder} is disconnected if it holds any of the group's messages.`,
        acting('release', `Released group ${name}.`),
      ),
  );
}
