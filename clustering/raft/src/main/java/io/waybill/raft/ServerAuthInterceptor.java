package io.waybill.raft;

import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/** Lets a call in only with a new {@linkplain HmacProofs proof} of the secret, and answers with this node's own. */
final class ServerAuthInterceptor implements ServerInterceptor {
    private static final String NO_PROOF = "it requires cluster.secret";

    private final HmacProofs proofs;
    private final String address;
    private final BooleanSupplier open;
    private final Challenges challenges = new Challenges();

    /** {@code open} says whether callers without any proof are still let in. */
    ServerAuthInterceptor(HmacProofs proofs, String address, BooleanSupplier open) {
        this.proofs = proofs;
        this.address = address;
        this.open = open;
    }

    /** The refusals are worded for the caller's log. */
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (!HmacProofs.areIn(headers)) {
            return open.getAsBoolean()
                    ? whileOpen(call, next.startCall(call, headers))
                    : refuse(call, NO_PROOF, new Metadata());
        }
        HmacProofs.Call named = new HmacProofs.Call(
                String.valueOf(call.getAuthority()),
                call.getMethodDescriptor().getFullMethodName(),
                Objects.requireNonNullElse(headers.get(HmacProofs.CHALLENGE), ""),
                Objects.requireNonNullElse(headers.get(HmacProofs.NONCE), ""));
        if (!proofs.hold(HmacProofs.Side.CALLER, named, headers)) {
            return refuse(call, "it has another cluster.secret", new Metadata());
        } else if (!named.address().equals(address)) {
            return refuse(call, "the node there has the address " + address + " in its members", new Metadata());
        }
        boolean fresh = challenges.spend(named.challenge(), named.nonce());
        Metadata answer = new Metadata();
        answer.put(HmacProofs.CHALLENGE, challenges.current());
        if (!fresh) {
            return refuse(call, "it asks for a new proof of cluster.secret", answer);
        }
        // At once, because a leader sends no entries until it has this.
        proofs.put(HmacProofs.Side.ANSWER, named, answer);
        call.sendHeaders(answer);
        return next.startCall(
                new SimpleForwardingServerCall<>(call) {
                    @Override
                    public void sendHeaders(Metadata empty) {}
                },
                headers);
    }

    /** A stream can outlast the time in which it needed no proof. */
    private <Q> ServerCall.Listener<Q> whileOpen(ServerCall<Q, ?> call, ServerCall.Listener<Q> service) {
        return new RefusingListener<>(
                call,
                service,
                message -> open.getAsBoolean() ? null : Status.UNAUTHENTICATED.withDescription(NO_PROOF));
    }

    private static <Q> ServerCall.Listener<Q> refuse(ServerCall<Q, ?> call, String why, Metadata trailers) {
        call.close(Status.UNAUTHENTICATED.withDescription(why), trailers);
        return new ServerCall.Listener<>() {};
    }
}
