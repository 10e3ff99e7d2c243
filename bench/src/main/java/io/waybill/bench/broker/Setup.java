package io.waybill.bench.broker;

import java.nio.file.Path;
import java.util.Optional;

/**
 * What a workload asks of a broker process. Workloads whose setups come to the same share one warmed process.
 *
 * @param favoursLatency whether one sync's delay matters more than the rate of many
 * @param stomp whether it must serve STOMP too
 * @param waybillConfig a file in the checkout for {@code --config}; without one it runs on its defaults
 */
public record Setup(int heapMb, boolean favoursLatency, boolean stomp, Optional<Path> waybillConfig) {
    public static final Setup STANDARD = new Setup(1_024, false, false, Optional.empty());
    public static final Setup LOW_LATENCY = new Setup(1_024, true, false, Optional.empty());
    public static final Setup STOMP = new Setup(1_024, false, true, Optional.empty());
    public static final Setup STRICT = new Setup(1_024, false, false, Optional.of(Path.of("bench/strict.yaml")));
    public static final Setup UNTRACED = new Setup(1_024, false, false, Optional.of(Path.of("bench/untraced.yaml")));
    public static final Setup SMALL_HEAP = new Setup(256, false, false, Optional.empty());

    String heapOption() {
        return "-Xmx" + heapMb + "m";
    }
}
