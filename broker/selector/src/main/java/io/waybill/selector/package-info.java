/**
 * JMS message selectors, behind core's port. It uses only core. The grammar is Waybill's own, because ActiveMQ's
 * and Artemis's depart from the JMS specification, and have no bound on their time and stack.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.selector;

import org.jspecify.annotations.NullMarked;
