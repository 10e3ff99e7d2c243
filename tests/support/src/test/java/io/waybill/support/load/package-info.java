/** The load of every fault run: stock clients with default settings, which write all that they do into a history. */
package io.waybill.support.load;
