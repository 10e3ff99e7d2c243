package io.waybill.e2e.flows;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WaybillOnly("Classic has no flows")
class ReloadIT extends WithFlows {
    private static final String ROUTE = """
            - route:
                from:
                  uri: platform-http:/%s
                  steps:
                    - setBody: {constant: %s}
            """;

    @Test
    void aFileIsLoadedChangedAndRemovedWithoutARequestFailing() throws Exception {
        site.write("flows/greeting.yml", ROUTE.formatted("greeting", "one"));
        await("the new flow").until(() -> site.post("/greeting", "").body().equals("one"));

        site.write("flows/greeting.yml", ROUTE.formatted("greeting", "two"));
        await("the change").until(() -> {
            String answer = site.post("/greeting", "").body();
            assertThat(answer).isIn("one", "two");
            return answer.equals("two");
        });

        Files.delete(site.path("flows/greeting.yml"));
        await("the removal")
                .until(() -> site.get("flows/greeting").path("status").asInt() == 404);
        assertThat(site.post("/greeting", "").statusCode()).isEqualTo(404);
    }

    @Test
    void aFlowFromATopicMissesNothingWhileItsFileIsChanged() throws Exception {
        String route = """
                - from:
                    uri: waybill:topic:edited
                    steps:
                      - delay: {constant: 2}
                      - setHeader: {name: edition, constant: "%s"}
                      - to: waybill:queue:edited.out
                """;
        site.write("flows/edited.yaml", route.formatted("first"));
        await("the new flow").until(() -> site.state("edited").equals("running"));
        TextSender sender = sender("topic://edited");
        TextReceiver copies = consume("edited.out");

        site.write("flows/edited.yaml", route.formatted("second"));

        // The flow is always some messages behind.
        int ahead = 20;
        sender.send(Messages.numbered("early", ahead));
        Deque<String> expected = new ArrayDeque<>(Messages.numbered("early", ahead));
        for (int sent = 0, afterwards = 0; afterwards <= ahead; sent++) {
            assertThat(sent).as("the messages until the change").isLessThan(20_000);
            sender.send("m" + sent);
            expected.add("m" + sent);
            if (copies.expect(expected.remove()).getStringProperty("edition").equals("second")) {
                afterwards++;
            }
        }
    }

    @Test
    void aBrokenFileIsReportedWithItsLineAndTheOldRouteKeepsRunning() throws Exception {
        Map<String, String> faults = Map.of(
                "        - to: [\n", ":7: ",
                "        - sendTo: x\n", ":6: ",
                "        - to:\u00a0a: b: c\n", "line 6 holds a no-break space",
                "        - to: pigeon:loft\n", ":6: there is no component 'pigeon'",
                "        - filter:\n            simple: 'true'\n            steps:\n              - to: waybill:queue:a?colour=red\n",
                        ":9: ",
                "- route:\n    id: copy\n    from:\n      uri: direct:a\n      steps: [log: a]\n",
                        "the id 'copy' belongs to a route in",
                "- route:\n    from:\n      uri: platform-http:/switched\n      steps: [log: a]\n",
                        "flow switched already serves /switched",
                "- route:\n    from:\n      uri: platform-http:/api/v1/queues\n      steps: [log: a]\n",
                        "the broker serves itself",
                "- route:\n    from:\n      uri: waybill:queue:a?selector=a ===\n      steps: [log: a]\n", "selector");
        List<String> additions = List.copyOf(faults.keySet());
        for (int i = 0; i < additions.size(); i++) {
            site.write("flows/broken" + i + ".yaml", ROUTE.formatted("broken" + i, "old"));
        }
        for (int i = 0; i < additions.size(); i++) {
            String id = "broken" + i;
            await(id).until(() -> site.state(id).equals("running"));
            site.write("flows/" + id + ".yaml", ROUTE.formatted(id, "new") + additions.get(i));
        }

        for (int i = 0; i < additions.size(); i++) {
            assertThat(site.awaitError("broken" + i, "broken" + i + ".yaml:")).contains(faults.get(additions.get(i)));
            assertThat(site.post("/broken" + i, "").body()).isEqualTo("old");
        }
        site.write("flows/broken0.yaml", ROUTE.formatted("broken0", "mended"));
        await("the mended file").until(() -> site.post("/broken0", "").body().equals("mended"));
        assertThat(site.get("flows/broken0").has("lastError")).isFalse();
    }
}
