package io.waybill.raft;

import java.util.function.Function;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;

/** Passes a call's requests on until one is refused, which closes the call. */
final class RefusingListener<Q> extends SimpleForwardingServerCallListener<Q> {

    private final ServerCall<Q, ?> call;
    private final Function<Q, @Nullable Status> refusalOf;
    private boolean refused;

    RefusingListener(ServerCall<Q, ?> call, ServerCall.Listener<Q> service, Function<Q, @Nullable Status> refusalOf) {
        super(service);
        this.call = call;
        this.refusalOf = refusalOf;
    }

    @Override
    public void onMessage(Q message) {
        if (refused) {
            return;
        }
        Status refusal = refusalOf.apply(message);
        refused = refusal != null;
        if (refusal != null) {
            call.close(refusal, new Metadata());
        } else {
            super.onMessage(message);
        }
    }

    @Override
    public void onHalfClose() {
        if (!refused) {
            super.onHalfClose();
        }
    }
}
