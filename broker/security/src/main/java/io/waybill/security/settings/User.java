package io.waybill.security.settings;

import io.waybill.security.Account;

/** A user that the configuration lists. */
public record User(Account account, Password password) {}
