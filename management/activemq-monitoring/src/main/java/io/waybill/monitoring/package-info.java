/**
 * The broker's figures in the shapes that tools made for ActiveMQ Classic read: MBeans, XML pages and statistics
 * messages. It only reads, through the engine's inspector and in bounded steps. Uses only core.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.monitoring;

import org.jspecify.annotations.NullMarked;
