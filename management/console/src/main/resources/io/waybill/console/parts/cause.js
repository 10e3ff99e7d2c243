import { h } from '../app/dom.js';

/** The stock JMS client recites its whole redelivery policy before it names the application's exception. */
const CLIENT_PREAMBLE =
  /(?:java\.lang\.Throwable: )?Delivery\[\d+\] exceeds redelivery policy limit:RedeliveryPolicy \{[^}]*\}, cause:(null$)?/;

/**
 * Why a delivery failed, cut to what an operator needs. The tooltip has every word.
 * @param {string} text
 */
export function cause(text) {
  const gist = text.replace(CLIENT_PREAMBLE, (_, unnamed) => (unnamed ? 'the client gave up and named no cause' : ''));
  return h('span.cause', { title: gist !== text && text }, gist);
}
