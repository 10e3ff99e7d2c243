package io.waybill.security;

/** What the files of users and groups said of one user at a login. Each call looks at the files, so it may block. */
public interface UserEntry {

    boolean isUnchanged();

    /**
     * Whether the user has been deleted, has another password or has lost a group. It is false while a file cannot be
     * read or may still be half written, which would otherwise disconnect everybody.
     */
    boolean isWithdrawn();
}
