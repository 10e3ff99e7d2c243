package io.waybill.e2e.network;

import static io.waybill.support.client.Messages.padded;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.Certificates;
import io.waybill.support.broker.NetworkBroker;
import io.waybill.support.client.TextReceiver;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WaybillOnly("It needs a waybill.yaml")
class GuardedBridgeIT {

    @Test
    void aBridgeLogsInOverTlsAndKeepsToThePeersRightsAndLimits(@TempDir Path folder) throws Exception {
        var authority = new Certificates(folder);
        try (NetworkBroker vault =
                        new NetworkBroker("vault", authority.issue("CN=vault").yaml() + """

                listeners: ['tcp://127.0.0.1:0', 'ssl://127.0.0.1:0?needClientAuth=true&wireFormat.maxFrameSize=100000']
                security:
                  users:
                    - {name: courier, password: right-secret, groups: [bridges]}
                    - {name: clerk, password: right-secret, groups: [clerks]}
                  anonymous: {groups: [owners]}
                  relay: [bridges]
                  rights:
                    - {queue: '>', read: [owners], write: [owners], admin: [owners]}
                    - {topic: '>', read: [owners], write: [owners], admin: [owners]}
                    - {queue: 'open.>', read: [bridges], write: [bridges], admin: [bridges]}
                """);
                NetworkBroker branch = new NetworkBroker(
                        "branch",
                        authority.issue("CN=branch").yaml()
                                + """

                                network:
                                  - {name: good, uri: 'static:(ssl://ADDRESS)', user: courier, password: right-secret, duplex: true}
                                  - {name: typo, uri: 'static:(ssl://ADDRESS)', user: courier, password: wrong-secret}
                                  - {name: clerk, uri: 'static:(ssl://ADDRESS)', user: clerk, password: right-secret}
                                """.replace(
                                        "ADDRESS", "127.0.0.1:" + vault.broker().port("ssl")))) {
            TextReceiver closedOnVault = vault.client().consume("closed.in");
            TextReceiver closedOnBranch = branch.client().consume("closed.out");
            branch.sender("closed.in").send("kept out");
            vault.sender("closed.out").send("kept in");
            branch.sender("open.in").send(padded("too large", 200_000), "in");
            vault.sender("open.out").send("out");

            vault.client().consume("open.in").expect("in");
            branch.client().consume("open.out").expect("out");
            assertThat(branch.client()
                            .consume("ActiveMQ.DLQ")
                            .expect("too large")
                            .getStringProperty("dlqDeliveryFailureCause"))
                    .contains("vault takes no frame of more than 100000 bytes");
            closedOnVault.expectNothing();
            closedOnBranch.expectNothing();
            branch.awaitLog("it refused the bridge: User name [courier] or password is invalid.");
            branch.awaitLog("it refused the bridge: User clerk is not authorized to open a network bridge");
            assertThat(branch.broker().log() + vault.broker().log()).doesNotContain("-secret");
        }
    }
}
