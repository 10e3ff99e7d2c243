/** Logins and rights, on every protocol. */
package io.waybill.compatibility.security;
