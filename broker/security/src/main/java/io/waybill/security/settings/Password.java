package io.waybill.security.settings;

import io.waybill.security.Secret;

/** A listed user's password, as the configuration gives it. */
public sealed interface Password permits Password.Plain, PasswordHash {

    record Plain(Secret secret) implements Password {}
}
