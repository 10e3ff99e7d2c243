/** Turning the bytes of files and requests into text, and reading XML safely. It does not use Camel. */
@NullMarked
package io.waybill.flows.text;

import org.jspecify.annotations.NullMarked;
