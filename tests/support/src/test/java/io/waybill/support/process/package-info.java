/** Starting programs, among them the command line. It uses no broker and no client. */
package io.waybill.support.process;
