package io.waybill.simulation.disk;

import java.io.IOException;

/** Lets the simulation tell the failure that it caused from any other. To the store it is a plain IOException. */
public final class DiskFullException extends IOException {

    private static final long serialVersionUID = 1L;

    DiskFullException() {
        super("No space left on device");
    }
}
