package io.waybill.config.load;

import io.waybill.config.BrokerConfig;
import io.waybill.config.settings.Finding;
import io.waybill.config.settings.SettingVerdict;
import java.util.List;
import java.util.Optional;

/**
 * What a broker would make of some files.
 *
 * @param findings the verdict on every setting of the XML files, in the files' order
 * @param config what a broker would start with, whose warnings are those about the merged settings
 * @param error a mistake that stopped the reading
 * @param yaml one waybill.yaml that means the same as the files; empty if a broker would not start with them
 */
public record ConfigReport(
        List<Finding> findings, Optional<BrokerConfig> config, Optional<String> error, Optional<String> yaml) {

    public List<Finding> having(SettingVerdict... verdicts) {
        return findings.stream().filter(finding -> finding.is(verdicts)).toList();
    }

    public boolean starts() {
        return yaml.isPresent();
    }
}
