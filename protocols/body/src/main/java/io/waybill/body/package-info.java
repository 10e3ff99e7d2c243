/**
 * Bodies for the protocols that lack JMS's types: maps and streams as JSON, and the choice between text and bytes. It
 * uses only the core's messages.
 */
@NullMarked
package io.waybill.body;

import org.jspecify.annotations.NullMarked;
