package io.waybill.bench;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerProduct;
import io.waybill.bench.broker.BrokerSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The folders of one benchmark: one for logs and the report, which stays, and one for the brokers' data. */
final class Workspace {
    private final Path resultsFolder;
    private final Path dataFolder;
    private final List<BrokerInstallation> installed = new ArrayList<>();

    Workspace(Path resultsFolder, Path dataFolder) {
        this.resultsFolder = resultsFolder;
        this.dataFolder = dataFolder;
    }

    BrokerInstallation install(BrokerProduct broker, BrokerSetup setup) throws IOException, InterruptedException {
        String name = broker.name().toLowerCase(Locale.ROOT) + "-" + (installed.size() + 1);
        Path folder = Files.createTempDirectory(dataFolder, name + "-");
        BrokerInstallation instance = new BrokerInstallation(broker, setup, folder, resultsFolder.resolve(name));
        installed.add(instance);
        return instance;
    }

    /** The settings of the brokers that ran, without repeats. */
    List<String> brokerSettings() {
        return installed.stream()
                .flatMap(instance -> instance.settings().stream())
                .distinct()
                .sorted()
                .toList();
    }
}
