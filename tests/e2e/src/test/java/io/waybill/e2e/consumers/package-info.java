/** How consumers choose, receive and acknowledge messages. */
package io.waybill.e2e.consumers;
