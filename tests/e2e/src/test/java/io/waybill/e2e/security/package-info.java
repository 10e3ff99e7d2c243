/** Logins and rights, on every protocol. */
package io.waybill.e2e.security;
