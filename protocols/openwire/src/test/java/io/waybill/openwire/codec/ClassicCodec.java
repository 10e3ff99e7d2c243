package io.waybill.openwire.codec;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.openwire.OpenWireFormat;

/** ActiveMQ's own codec, set as it is after negotiating with Waybill. Frames include their size prefix. */
public final class ClassicCodec {

    private final OpenWireFormat format;

    public ClassicCodec(int version) {
        format = new OpenWireFormat(version);
    }

    public byte[] marshal(DataStructure command) {
        try {
            var bytes = new ByteArrayOutputStream();
            format.marshal(command, new DataOutputStream(bytes));
            return bytes.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Object unmarshal(byte[] frame) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(frame));
        Object command = read(in);
        if (in.available() > 0) {
            throw new IOException(in.available() + " bytes were left unread");
        }
        return command;
    }

    public Object read(DataInputStream in) throws IOException {
        return format.unmarshal(in);
    }
}
