/**
 * Flows and mediations: which there are, whether they run, and the reloading of their files. The server loads this
 * module only if the configuration has either, and Camel only if it has route files.
 */
@NullMarked
package io.waybill.flows;

import org.jspecify.annotations.NullMarked;
