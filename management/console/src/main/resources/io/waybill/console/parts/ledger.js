// What came in, set against what is held and what left, by reason.
import { h } from '../app/dom.js';
import { count, counted, phrase } from '../app/format.js';
import { card, muted } from './layout.js';

/** @import { Ledger } from '../app/types.js' */

/** In hundredths of the bar, so that one dead letter among a million still shows. */
const MIN_SHARE = 0.6;

/** @param {Ledger} ledger */
export function ledgerCard({ arrived, held, consumed, deadLettered, gone }) {
  const parts = [
    { label: 'Held now', tone: 'accent', amount: held },
    { label: 'Consumed', tone: 'good', amount: consumed },
    ...Object.entries(deadLettered).map(([reason, amount]) => ({
      label: `Dead-lettered (${reason})`,
      tone: 'bad',
      amount,
    })),
    ...Object.entries(gone).map(([reason, amount]) => ({ label: phrase(reason), tone: 'other', amount })),
  ];
  let end = 0;
  const bars = parts
    .filter(({ amount }) => amount > 0)
    .map(({ tone, amount }) => {
      const width = Math.max(MIN_SHARE, (100 * amount) / arrived);
      end += width;
      return h('rect', { 'data-tone': tone, x: end - width, width, height: 1 });
    });
  return card(
    'Ledger',
    h(
      'div.card-body.ledger',
      null,
      h('svg', { viewBox: `0 0 ${end || 1} 1`, preserveAspectRatio: 'none', 'aria-hidden': 'true' }, bars),
      h(
        'ul.legend',
        null,
        parts.map(({ label, tone, amount }) =>
          h('li', { key: label, 'data-tone': tone }, label, ' ', h('b', null, count(amount))),
        ),
      ),
    ),
    muted(`${counted(arrived, 'message')} came in: ${count(held)} still held, ${count(arrived - held)} gone out`),
  );
}
