package io.waybill.security.settings;

import io.waybill.security.UserAccount;

/** A user that the configuration lists. */
public record User(UserAccount account, Password password) {}
