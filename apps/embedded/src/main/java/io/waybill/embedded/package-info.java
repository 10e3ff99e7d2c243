/**
 * Runs the server's broker as a guest in another application: its defaults, its memory volume, and the list of brokers
 * in this JVM.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.embedded;

import org.jspecify.annotations.NullMarked;
