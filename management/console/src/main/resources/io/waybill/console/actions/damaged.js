// Skipping a message that cannot be read from the disk.
import { change } from '../app/api.js';
import { h } from '../app/dom.js';
import { ask } from '../parts/dialog.js';
import { button } from '../parts/layout.js';

/**
 * Nothing, unless the id is one that stands in for a damaged message's own.
 * @param {string} [id]
 */
export function skipDamagedButton(id = '') {
  const question = {
    title: `Skip ${id}?`,
    content: h(
      'p',
      null,
      'This message cannot be read from the disk. It is deleted for good wherever it is quarantined, and its group moves on without it.',
    ),
    verb: 'Skip',
    destructive: true,
    run: async () => {
      await change('POST', ['damaged', id, 'skip']);
      return `Skipped ${id}.`;
    },
  };
  return /^damaged-\d+$/.test(id) && button('Skip', () => ask(question), id);
}
