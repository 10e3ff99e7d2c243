package io.waybill.server.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.waybill.config.BrokerConfig;
import io.waybill.config.Flags;
import io.waybill.config.load.ConfigLoader;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.io.SyncFailedException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A failed sync halts the engine under all that waits for it, in a JVM that lives on. */
@Timeout(120)
class HaltedEngineTest {

    private static final Duration LIMIT = Duration.ofSeconds(30);

    private static final String CONFIG = """
            name: halting
            flows: [routes.yaml]
            jmx: {register: always, listen: "127.0.0.1:%d"}
            """;

    private static final String ROUTES = """
            - route: {id: publish, from: {uri: "platform-http:/publish", steps: [{to: "waybill:queue:in"}]}}
            - route: {id: copy, from: {uri: "waybill:queue:in", steps: [{to: "waybill:queue:out"}]}}
            """;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final AtomicBoolean syncsFail = new AtomicBoolean();

    @TempDir
    Path folder;

    @Test
    void itLeavesNoThreadMBeanOrPortBehindAndTheNextBrokerStartsAfresh() throws Exception {
        Files.writeString(folder.resolve("routes.yaml"), ROUTES);
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        int jmxPort = 0;

        for (int round = 0; round < 2; round++) {
            syncsFail.set(false);
            BrokerConfig config = config(jmxPort);
            try (Broker broker =
                    Broker.start(config, () -> failing(Volume.class, new DataFolder(config.dataDirectory())), true)) {
                jmxPort = address(broker, "jmx").getPort();
                assertThat(publish(broker).statusCode()).isEqualTo(202);
                await().atMost(LIMIT).until(() -> !mbeans().isEmpty());

                syncsFail.set(true);
                assertThat(publish(broker).statusCode()).isEqualTo(503);

                assertThat(broker.stopped().join()).isPresent();
            }
            assertThat(mbeans()).isEmpty();
            await().atMost(LIMIT)
                    .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                            .filteredOn(thread -> !before.contains(thread))
                            .map(Thread::getName)
                            .noneMatch(name -> name.matches("(waybill|Camel|vert).*")));
        }
    }

    private BrokerConfig config(int jmxPort) throws Exception {
        Path file = Files.writeString(folder.resolve("waybill.yaml"), CONFIG.formatted(jmxPort));
        return ConfigLoader.load(List.of(file), Flags.onFreePorts(folder.resolve("data")));
    }

    private HttpResponse<String> publish(Broker broker) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(address(broker, "http").resolve("/publish"))
                .POST(HttpRequest.BodyPublishers.ofString("a car"))
                .timeout(LIMIT)
                .build();
        return http.send(request, HttpResponse.BodyHandlers.ofString());
    }

    private static Set<ObjectName> mbeans() throws Exception {
        return ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("*:brokerName=halting,*"), null);
    }

    private static URI address(Broker broker, String scheme) {
        return broker.addresses().stream()
                .filter(address -> address.getScheme().equals(scheme))
                .findFirst()
                .orElseThrow();
    }

    /** The real thing, but the disks and files that it hands out fail to sync once they are told to. */
    private <T> T failing(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("sync") && syncsFail.get()) {
                        throw new SyncFailedException("the disk has gone");
                    }
                    try {
                        Object result = method.invoke(real, arguments);
                        if (result instanceof Disk disk) {
                            return failing(Disk.class, disk);
                        }
                        return result instanceof DiskFile file ? failing(DiskFile.class, file) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
