package io.waybill.raft;

import java.util.Objects;
import org.apache.ratis.thirdparty.com.google.common.base.Throwables;

/** Finds the words for an operator in the exceptions of Ratis and gRPC, which wrap them several times. */
final class RatisErrors {
    private RatisErrors() {}

    static String words(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        // Netty puts the system call before the words, and gRPC its status code.
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName())
                .replaceFirst("^(\\w+\\(.*?: |[A-Z_]+: )", "");
    }
}
