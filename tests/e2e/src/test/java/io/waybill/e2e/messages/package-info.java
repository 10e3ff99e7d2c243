/** What a message carries, how it is sent, and when it is due or expires. */
package io.waybill.e2e.messages;
