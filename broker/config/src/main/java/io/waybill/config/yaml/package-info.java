/**
 * Reads waybill.yaml into the settings. The only package that uses SnakeYAML.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.config.yaml;

import org.jspecify.annotations.NullMarked;
