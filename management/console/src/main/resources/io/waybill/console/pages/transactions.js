// XA branches that are prepared and wait for their transaction manager's decision.
import { change, read } from '../app/api.js';
import { h } from '../app/dom.js';
import { age, counted } from '../app/format.js';
import { ask } from '../parts/dialog.js';
import { button, card, empty, pageHead } from '../parts/layout.js';
import { destinationLink } from '../parts/links.js';
import { numeric, table } from '../parts/table.js';

/** @import { Page, Transaction } from '../app/types.js' */

/** @type {Page} */
export async function transactionsPage() {
  /** @type {Transaction[]} */
  const all = await read(['transactions']);
  return [
    pageHead('Transactions', `${counted(all.length, 'XA transaction')} in doubt`),
    card(
      null,
      all.length
        ? transactionTable(all)
        : empty(
            'clock',
            'Nothing is in doubt',
            'An XA transaction is listed from when it is prepared until its transaction manager commits or rolls it back.',
          ),
    ),
  ];
}

/** @param {Transaction[]} transactions */
function transactionTable(transactions) {
  return table(
    'Transactions',
    [
      { title: 'XID', cell: ({ xid, user }) => [h('code', null, xid), user && h('small', null, user)] },
      {
        title: 'Destinations',
        cell: ({ destinations }) => destinations.map((each) => h('div', null, destinationLink(each))),
      },
      numeric('Sent', ({ sent }) => sent),
      numeric('Received', ({ received }) => received),
      {
        title: 'In doubt for',
        style: 'number',
        order: ({ preparedAt }) => preparedAt,
        cell: ({ preparedAt }) => age(preparedAt),
      },
      {
        cell: (row) =>
          h(
            'div.actions',
            null,
            button('Commit', () => askToDecide(row, true), row.xid),
            button('Roll back', () => askToDecide(row, false), row.xid),
          ),
      },
    ],
    transactions,
    ({ xid }) => xid,
  );
}

/** @param {Transaction} transaction @param {boolean} commit */
function askToDecide({ xid, sent, received }, commit) {
  const verb = commit ? 'Commit' : 'Roll back';
  const [sends, receipts] = [counted(sent, 'sent message'), counted(received, 'received message')];
  ask({
    title: `${verb} this transaction?`,
    content: h(
      'p',
      null,
      commit ? `This delivers ${sends} and deletes ${receipts}. ` : `This deletes ${sends} and redelivers ${receipts}. `,
      'Do it only if its transaction manager will not return, and its other resources did the same.',
    ),
    verb,
    destructive: true,
    run: async () => {
      await change('POST', ['transactions', xid, commit ? 'commit' : 'rollback']);
      return commit ? 'Committed the transaction.' : 'Rolled the transaction back.';
    },
  });
}
