/**
 * Reads ActiveMQ Classic's activemq.xml into the settings, without Spring and without running anything that the file
 * names.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.config.xml;

import org.jspecify.annotations.NullMarked;
