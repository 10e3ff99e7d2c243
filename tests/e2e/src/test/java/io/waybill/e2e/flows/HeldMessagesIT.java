package io.waybill.e2e.flows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.waybill.support.WaybillOnly;
import io.waybill.support.waiting.Timeouts;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Camel's steps that hold a message, or pass it to another thread. */
@WaybillOnly("Classic has no flows")
class HeldMessagesIT extends WithFlows {
    private static final String ROUTE = """
            - route:
                id: NAME
                from:
                  uri: waybill:queue:NAME
                  steps:
                    - STEP
            """;
    private static final String FAIL =
            "{throwException: {exceptionType: java.lang.IllegalStateException, message: late}}";

    @Test
    void aStepThatCanLoseAnAcknowledgedMessageIsRefusedWithItsLineAndReason() throws Exception {
        Map<String, String> reasons = Map.of(
                "aggregate: {correlationExpression: {constant: x}, completionSize: 3, steps: [log: a], aggregationStrategy:"
                        + " '#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy'}",
                "aggregate holds messages in memory",
                "resequence: {simple: '${body}', batchConfig: {batchSize: 5}, steps: [log: a]}",
                "resequence holds messages in memory",
                "choice: {when: [{simple: 'true', steps: [log: a]}], otherwise: {steps: [to: 'seda:later']}}",
                "seda: holds messages in memory",
                "toD: 'seda:${header.next}'",
                "seda: holds messages in memory",
                "doTry: {steps: [log: a], doCatch: [{exception: [java.lang.Exception], steps: [wireTap: {uri: 'waybill:queue:a'}]}]}",
                "wireTap sends its copy after",
                "split: {tokenize: ',', parallelProcessing: true, timeout: 300, steps: [log: a]}",
                "split with a timeout",
                "multicast: {parallelProcessing: true, timeout: 300, steps: [log: a]}",
                "multicast with a timeout",
                "recipientList: {constant: 'log:a', parallelProcessing: true, timeout: 300}",
                "recipientList with a timeout",
                "onCompletion: {parallelProcessing: true, steps: [log: a]}\n        - log: b",
                "a parallel onCompletion",
                "idempotentConsumer: {simple: '${body}', steps: [log: a], idempotentRepository:"
                        + " '#class:org.apache.camel.support.processor.idempotent.MemoryIdempotentRepository'}",
                "idempotentConsumer remembers");
        List<String> steps = List.copyOf(reasons.keySet());
        for (int i = 0; i < steps.size(); i++) {
            site.write("flows/lossy" + i + ".yaml", route("lossy" + i, steps.get(i)));
        }

        for (int i = 0; i < steps.size(); i++) {
            assertThat(site.awaitError("lossy" + i + ".yaml", "lossy" + i + ".yaml:"))
                    .contains(".yaml:6: ", reasons.get(steps.get(i)));
        }
        for (int i = 0; i < steps.size(); i++) {
            Files.delete(site.path("flows/lossy" + i + ".yaml"));
        }
    }

    @Test
    void anErrorHandlerCannotPutAMessageIntoMemoryEither() throws Exception {
        site.write(
                "flows/handler.yaml",
                "- errorHandler: {deadLetterChannel: {deadLetterUri: 'seda:failed'}}\n" + route("handler", "log: a"));
        site.write(
                "flows/catcher.yaml",
                "- onException: {exception: [java.lang.Exception], steps: [to: 'seda:failed']}\n"
                        + route("catcher", "log: a"));

        site.awaitError("handler.yaml", "in the errorHandler, a queue such as seda:");
        site.awaitError("catcher.yaml", "catcher.yaml:1: a queue such as seda:");
        Files.delete(site.path("flows/handler.yaml"));
        Files.delete(site.path("flows/catcher.yaml"));
    }

    @Test
    void aFilesErrorHandlerTakesTheFailuresOfItsOwnRoutesOnly() throws Exception {
        site.write(
                "flows/handled.yaml",
                "- errorHandler: {deadLetterChannel: {deadLetterUri: 'waybill:queue:handled.failed'}}\n"
                        + route("handled", FAIL));
        sender("handled").send("own");
        consume("handled.failed").expect("own");

        site.write("flows/unhandled.yaml", route("unhandled", FAIL));
        sender("unhandled").send("other");
        consume("unhandled.failed").expect("other");
    }

    /** The failure comes on the other thread, so the route can only hear of it by waiting for that. */
    @Test
    void aMessageThatAStepPassesToAnotherThreadIsNotAcknowledgedUntilThatIsDone() throws Exception {
        String then = "\n        - " + FAIL;
        List<String> steps = List.of(
                "threads: {poolSize: 2}" + then,
                "delay: {constant: 50, asyncDelayed: true}" + then,
                "throttle: {constant: 1, timePeriodMillis: 200, asyncDelayed: true}" + then,
                "split: {tokenize: ',', parallelProcessing: true, steps: [" + FAIL + "]}",
                "multicast: {parallelProcessing: true, steps: [" + FAIL + ", log: a]}",
                "to: 'seda:failing?waitForTaskToComplete=Always'");
        StringBuilder routes = new StringBuilder("- from: {uri: 'seda:failing', steps: [" + FAIL + "]}\n");
        for (int i = 0; i < steps.size(); i++) {
            routes.append(route("awaited." + i, steps.get(i)));
            sender("awaited." + i).send("a,b", "c,d");
        }

        site.write("flows/awaited.yaml", routes.toString());

        await("every message to be a dead letter")
                .atMost(Timeouts.LIMIT)
                .until(() -> site.depth("awaited-failed") == 2L * steps.size());
    }

    private static String route(String name, String step) {
        return ROUTE.replace("NAME", name).replace("STEP", step);
    }
}
