/** What a broker does at the limits of a destination, of its heap and of its store. */
package io.waybill.e2e.flowcontrol;
