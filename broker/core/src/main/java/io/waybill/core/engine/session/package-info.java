/**
 * Clients' connections, with their sends, subscribers, transactions and flow control. It implements the api.
 */
@NullMarked
package io.waybill.core.engine.session;

import org.jspecify.annotations.NullMarked;
