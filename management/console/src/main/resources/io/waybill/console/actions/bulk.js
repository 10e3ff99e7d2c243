// Purge, move and redrive. They run in batches, so that they show progress and can be stopped.
import { change } from '../app/api.js';
import { h } from '../app/dom.js';
import { count, counted } from '../app/format.js';
import { ask, field } from '../parts/dialog.js';

/** @import { Params } from '../app/route.js' */
/** @import { DeadLetterCause, Queue } from '../app/types.js' */
/** @import { Progress } from '../parts/dialog.js' */

const BATCH_MESSAGES = 5000;

const narrowing = () => [
  field('Only this group', { name: 'group', placeholder: 'Every group' }),
  field('Only what matches this selector', { name: 'selector', placeholder: 'Every message' }, [
    'A JMS selector, such as ',
    h('code', null, "region = 'north'"),
  ]),
];

/** @param {Queue} queue */
export function askToPurge({ name, depth }) {
  ask({
    title: `Purge ${name}?`,
    content: [
      h('p', null, `This deletes up to ${counted(depth, 'message')} for good. Messages in flight stay.`),
      narrowing(),
    ],
    verb: 'Purge',
    destructive: true,
    run: async (fields, progress) => `Purged ${await inBatches(name, 'purge', fields, depth, progress)} from ${name}.`,
  });
}

/** @param {Queue} queue @param {Queue[]} queues offered as targets */
export function askToMove({ name, depth }, queues) {
  const targets = queues.filter((other) => other.name !== name && !other.system);
  ask({
    title: `Move messages from ${name}?`,
    content: [
      h(
        'p',
        null,
        `This moves up to ${counted(depth, 'message')} to the end of another queue. Messages in flight stay.`,
      ),
      field('To the queue', { name: 'to', required: true, list: 'move-targets' }),
      h(
        'datalist',
        { id: 'move-targets' },
        targets.map((target) => h('option', { value: target.name })),
      ),
      narrowing(),
    ],
    verb: 'Move',
    run: async (fields, progress) => `Moved ${await inBatches(name, 'move', fields, depth, progress)} to ${fields.to}.`,
  });
}

/** @param {string} queue @param {DeadLetterCause} cause */
export function askToRedrive(queue, { origin, reason, count: letters }) {
  ask({
    title: `Redrive ${counted(letters, 'dead letter')}?`,
    content: h(
      'p',
      null,
      `They go back to ${origin} in their first order. If the cause (${reason}) is still there, they will fail again.`,
    ),
    verb: 'Redrive',
    run: async (_, progress) =>
      `Sent ${await inBatches(queue, 'redrive', { origin, reason }, letters, progress)} back to ${origin}.`,
  });
}

/** @param {string} queue @param {DeadLetterCause} cause */
export function askToDiscard(queue, { origin, reason, count: letters }) {
  ask({
    title: `Delete ${counted(letters, 'dead letter')}?`,
    content: h('p', null, `This deletes for good what came to ${queue} from ${origin} as ${reason}.`),
    verb: 'Delete',
    destructive: true,
    run: async (_, progress) =>
      `Deleted ${await inBatches(queue, 'purge', { origin, reason }, letters, progress)} from ${queue}.`,
  });
}

/**
 * @param {string} queue
 * @param {'purge' | 'move' | 'redrive'} action
 * @param {Params} selection
 * @param {number} agreed the number that the operator saw; a queue that keeps filling does not keep this going
 * @param {Progress} progress
 */
async function inBatches(queue, action, selection, agreed, progress) {
  let done = 0;
  while (done < agreed && !progress.stopped()) {
    const max = Math.min(BATCH_MESSAGES, agreed - done);
    const outcome = await change('POST', ['queues', queue, action], { ...selection, max }).catch((failure) => {
      throw done ? new Error(`After ${counted(done, 'message')}: ${failure.message}`) : failure;
    });
    const batch = outcome.purged ?? outcome.moved;
    done += batch;
    if (batch < max) break;
    progress.report(`${count(done)} of up to ${count(agreed)} done…`);
  }
  return counted(done, 'message');
}
