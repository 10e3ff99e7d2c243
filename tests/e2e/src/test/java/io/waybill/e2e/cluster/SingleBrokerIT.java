package io.waybill.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WaybillOnly("Classic has no replicated store")
class SingleBrokerIT extends EndToEnd {

    @Test
    void aBrokerWithoutAClusterSaysSoAndLoadsNoClassOfRatis(@TempDir Path folder) throws Exception {
        Path loaded = folder.resolve("classes");
        ownBroker().javaOptions("-Xlog:class+load:file=" + loaded + ":none").start();
        sender(queue).send("a");
        consume(queue).expect("a");

        assertThat(broker().waybill("cluster").run().exitsWith(1).err()).contains("cluster");
        broker().stop();

        assertThat(Files.readAllLines(loaded))
                .anyMatch(line -> line.startsWith("io.waybill.core.engine.Engine "))
                .filteredOn(line -> line.startsWith("org.apache.ratis."))
                .isEmpty();
    }
}
