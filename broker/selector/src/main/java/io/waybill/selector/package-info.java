/**
 * JMS message selectors, behind core's port. Uses core, and Artemis's selector library for tokens, literals, arithmetic
 * and three-valued logic. The grammar, comparisons and LIKE are here, because the library's depart from the JMS
 * specification or have no bound on their time and stack.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.selector;

import org.jspecify.annotations.NullMarked;
