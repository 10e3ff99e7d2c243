package io.waybill.e2e.network;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.NetworkBroker;
import io.waybill.support.network.LinkProxy;
import org.junit.jupiter.api.Test;

@WaybillOnly("the two far brokers are watched through Waybill's API")
class NetworkFromXmlIT extends EndToEnd {

    private static final String XML = """
            <broker xmlns="http://activemq.apache.org/schema/core" brokerName="near">
              <networkConnectors>
                <networkConnector name="pair" uri="masterslave:(tcp://127.0.0.1:%d,tcp://127.0.0.1:%d)" staticBridge="true">
                  <staticallyIncludedDestinations>
                    <queue physicalName="orders"/>
                  </staticallyIncludedDestinations>
                </networkConnector>
              </networkConnectors>
              <transportConnectors>
                <transportConnector uri="tcp://127.0.0.1:0"/>
              </transportConnectors>
            </broker>
            """;

    @Test
    void aStaticBridgeGoesToTheSecondOfAPairOnceTheFirstIsGone() throws Exception {
        try (NetworkBroker first = new NetworkBroker("first", "");
                NetworkBroker second = new NetworkBroker("second", "");
                LinkProxy toFirst = new LinkProxy(first.port())) {
            ownBroker()
                    .activeMqXml(XML.formatted(toFirst.port(), second.port()))
                    .start();
            sender("orders").send("a");
            first.awaitDepth("orders", 1);

            toFirst.refuseReconnects();
            toFirst.cut();
            second.awaitLog("is up");
            sender("orders").send("b");

            second.client().consume("orders").expect("b");
        }
    }
}
