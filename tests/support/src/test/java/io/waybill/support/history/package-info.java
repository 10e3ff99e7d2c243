/** What the clients of a fault run did and saw, and the checker of that. Nothing here opens a socket. */
package io.waybill.support.history;
