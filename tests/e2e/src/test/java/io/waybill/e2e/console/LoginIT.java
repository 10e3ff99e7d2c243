package io.waybill.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.SecuredBrokers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WaybillOnly("ActiveMQ has another console")
class LoginIT extends InBrowser {

    @RegisterExtension
    final SecuredBrokers brokers = new SecuredBrokers();

    @Test
    void aUserLogsInSeesWhatItMayReadAndLogsOut() throws Exception {
        use(brokers.fromWaybillYaml());
        var root = client().user("root", SecuredBrokers.ROOT_PASSWORD).connect();
        root.sender("sales.console").send("shared");
        root.sender("vault.console").send("private");

        open(broker().httpPort(), "queues");
        tab.awaitText("#login h1", "Log in");
        tab.press("ada" + Tab.TAB + "ada-secre" + Tab.ENTER);
        tab.awaitText("#login [role=alert]", "User name [ada] or password is invalid.");
        tab.press("t" + Tab.ENTER);

        tab.awaitText("#page", "sales.console");
        tab.awaitText("#account", "ada");
        assertThat(tab.texts("#page").get(0)).doesNotContain("vault");
        assertThat(tab.evaluate("document.cookie")).isEmpty();

        tab.click("#account", "Log out");
        tab.awaitText("#login h1", "Log in");
        assertThat(tab.texts("#page")).containsExactly("");
    }
}
