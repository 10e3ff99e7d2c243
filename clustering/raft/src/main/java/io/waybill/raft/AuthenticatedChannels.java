package io.waybill.raft;

import java.util.List;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ClientInterceptor;
import org.apache.ratis.thirdparty.io.grpc.InternalConfigurator;
import org.apache.ratis.thirdparty.io.grpc.InternalConfiguratorRegistry;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;

/** Has the node's guard check the calls on every channel, since Ratis has no setting for those that it dials. */
record AuthenticatedChannels(PeerAuthentication authentication) implements InternalConfigurator, ClientInterceptor {

    /** It holds for the whole JVM, which runs one node, and gRPC refuses a second call. */
    static void checkWith(PeerAuthentication authentication) {
        InternalConfiguratorRegistry.setConfigurators(List.of(new AuthenticatedChannels(authentication)));
    }

    @Override
    public void configureChannelBuilder(ManagedChannelBuilder<?> channel) {
        channel.intercept(this);
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        return authentication.checkingAnswers(next).newCall(method, options);
    }
}
