package io.waybill.core.engine.api;

/** A look through queues, one after another, that changes nothing. */
public interface Browser {

    /** Lets it show this many more. It can end without any credit. */
    void grant(int moreCredit);

    void close();
}
