package io.waybill.flows;

import static io.waybill.flows.FlowFixture.QUICK_FOLDER;
import static io.waybill.flows.FlowFixture.eventually;
import static io.waybill.flows.FlowFixture.refusalOf;
import static io.waybill.flows.FlowFixture.route;
import static io.waybill.flows.FlowFixture.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.message.Destination;
import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.session.FlowSession;
import io.waybill.flows.session.FlowTransaction;
import io.waybill.http.flow.Flows;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Camel's steps that hold a message or hand it on. Each keeps to the transaction, or is refused. */
@Timeout(60)
class HoldingStepsTest {

    @TempDir
    Path folder;

    private static final String FAIL =
            "throwException: {exceptionType: java.lang.IllegalStateException, message: late}";
    private static final String JOINED =
            "aggregationStrategy: '#class:org.apache.camel.processor.aggregate.StringAggregationStrategy'";
    private static final String ONCE = "waybill:queue:in?maximumRedeliveries=0";
    private static final String DEAD_LETTERS = "destinations: [{queue: 'in, in.>', dead-letter: failed}]";

    @Test
    void anAggregateKeepsItsPartsThroughARestartAndAFailureAfterIt() throws Exception {
        String routes = route(
                "join",
                ONCE,
                "aggregate: {correlationExpression: {constant: x}, completionSize: 3, " + JOINED
                        + ", steps: [to: 'waybill:queue:out', filter: {simple: '${body} endsWith \"!\"', steps: ["
                        + FAIL + "]}]}");
        try (var broker = new FlowFixture(folder, DEAD_LETTERS, routes)) {
            for (String part : List.of("a", "b")) {
                broker.send("in", part, Map.of());
            }
            broker.awaitCompleted("join", 2);
            broker.restartFlows();
            for (String part : List.of("!", "c", "d", "e", "f")) {
                broker.send("in", part, Map.of());
            }
            broker.expect("out", "abc", "def");
            broker.expect("failed", "!");
        }
    }

    @Test
    void anAggregateCompletesByItsPredicateOrAfterARestartByItsTimeout() throws Exception {
        String routes = route(
                "join",
                "waybill:queue:in",
                "aggregate: {correlationExpression: {header: JMSXGroupID}, completionPredicate: {simple: '${body} contains \"end\"'}, "
                        + "eagerCheckCompletion: true, completionTimeoutExpression: {header: wait}, completionTimeoutCheckerInterval: 10, steps: [to: 'waybill:queue:out'], "
                        + JOINED + "}");
        try (var broker = new FlowFixture(folder, "", routes)) {
            broker.sendGrouped("in", "a1", "b1", "aend");
            broker.expect("out", "a1aend");
            broker.restartFlows();
            broker.send("in", "b2", Map.of("JMSXGroupID", "b", "wait", 1));
            broker.expect("out", "b1b2");
        }
    }

    @Test
    void aFilesRowsJoinAnAggregateOnlyIfTheWholeFileIsStored() throws Exception {
        String routes = route(
                "rows",
                "file:inbox?" + QUICK_FOLDER,
                "unmarshal: {csv: {useMaps: true, lazyLoad: true}}",
                "split: {simple: '${body}', streaming: true, steps: [aggregate: {correlationExpression: {constant: x}, completionSize: 2, steps: [to: 'waybill:queue:out']}]}");
        try (var broker = new FlowFixture(folder, "", routes)) {
            write(folder.resolve("inbox/bad.csv"), "id,n\n0,0\n0,0,0\n");
            broker.reasonFor("inbox/bad.csv");
            write(folder.resolve("inbox/first.csv"), "id\n1\n2\n3\n");
            broker.expect("out", "[{\"id\":\"1\"},{\"id\":\"2\"}]");
            write(folder.resolve("inbox/second.csv"), "id\n4\n");
            broker.expect("out", "[{\"id\":\"3\"},{\"id\":\"4\"}]");
        }
    }

    @Test
    void anAggregateWaitsForAFileThatAKillHasLeftHalfCommitted() throws Exception {
        String routes = route(
                "join",
                "waybill:queue:in",
                "to: 'file:begun'",
                "aggregate: {correlationExpression: {constant: x}, completionSize: 1, steps: [to: 'waybill:queue:out']}");
        try (var broker = new FlowFixture(folder, "", routes);
                FlowSession session = broker.connect()) {
            String branch = Flows.FILE_BRANCH_PREFIX + "left";
            FlowTransaction file = FlowTransaction.inBranch(session, "test", "file", branch);
            file.send(new FlowMessage(Map.of(), "of the file"), Destination.queue("out"));
            file.state().put("part", new byte[] {1}, 0);
            file.prepare();
            broker.send("in", "later", Map.of());
            eventually().until(() -> Files.exists(folder.resolve("begun")));
            eventually()
                    .during(Duration.ofMillis(200))
                    .until(() -> broker.status("join").completed() == 0);

            session.run(client -> session.xa().commit(client, session.xa().find(client, branch), refusal -> {}));
            broker.expect("out", "of the file", "[\"later\"]");
        }
    }

    @Test
    void anIdempotentConsumerRemembersOnlyWhatWasCommitted() throws Exception {
        String routes = route(
                "once",
                "waybill:queue:in?redeliveryDelay=1",
                "idempotentConsumer: {simple: '${body}', steps: [to: 'waybill:queue:out']}",
                "filter: {simple: '${header.JMSXDeliveryCount} == 1 && ${body} == \"b\"', steps: [" + FAIL + "]}");
        try (var broker = new FlowFixture(folder, "", routes)) {
            // Two groups have no order between them.
            broker.sendGrouped("in", "a", "a");
            broker.awaitCompleted("once", 2);
            broker.sendGrouped("in", "b");
            broker.awaitCompleted("once", 3);
            broker.restartFlows();
            broker.sendGrouped("in", "a", "b");
            broker.awaitCompleted("once", 2);
            broker.sendGrouped("in", "c");
            broker.expect("out", "a", "b", "c");
        }
    }

    /** Most failures come on another thread, so the route can only hear of them by waiting for that. */
    @Test
    void aMessageIsNotAcknowledgedUntilEveryStepThatHandsItOnHasSucceeded() throws Exception {
        String grouped =
                "aggregationStrategy: '#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy'";
        List<String> steps = List.of(
                "threads: {poolSize: 2}, " + FAIL,
                "delay: {constant: 10, asyncDelayed: true}, " + FAIL,
                "throttle: {constant: 1, timePeriodMillis: 10, asyncDelayed: true}, " + FAIL,
                "split: {tokenize: ',', parallelProcessing: true, steps: [" + FAIL + "]}",
                "split: {tokenize: ',', " + grouped + ", steps: [filter: {simple: '${body} == \"b\"', steps: [" + FAIL
                        + "]}]}",
                "multicast: {parallelProcessing: true, steps: [" + FAIL + ", log: a]}",
                "multicast: {" + grouped + ", steps: [log: a, " + FAIL + "]}",
                "to: 'seda:failing?waitForTaskToComplete=Always'",
                "onCompletion: {steps: [" + FAIL + "]}, log: a",
                "onCompletion: {mode: BeforeConsumer, steps: [" + FAIL + "]}, log: a");
        String routes = route("failing", "seda:failing?pollTimeout=10", FAIL)
                + IntStream.range(0, steps.size())
                        .mapToObj(i -> route(
                                "step" + i,
                                "waybill:queue:in." + i + "?maximumRedeliveries=0",
                                "to: 'waybill:queue:out'",
                                steps.get(i)))
                        .collect(Collectors.joining());
        try (var broker = new FlowFixture(folder, DEAD_LETTERS, routes)) {
            for (int i = 0; i < steps.size(); i++) {
                broker.send("in." + i, "a,b", Map.of());
                assertThat(broker.awaitError("step" + i, "late")).isNotNull();
                broker.expect("failed", "a,b");
            }
            broker.send("out", "first", Map.of());
            broker.expect("out", "first");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        resequence: {simple: '${body}', batchConfig: {batchSize: 5}, steps: [log: a]} | resequence holds messages in memory
        aggregate: {correlationExpression: {constant: x}, completionSize: 3, parallelProcessing: true, steps: [log: a]} | cannot have parallelProcessing
        choice: {when: [{simple: 'true', steps: [log: a]}], otherwise: {steps: [to: 'seda:later']}} | seda: holds messages in memory
        toD: 'seda:${header.next}' | seda: holds messages in memory
        doTry: {steps: [log: a], doCatch: [{exception: [java.lang.Exception], steps: [wireTap: {uri: 'waybill:queue:a'}]}]} | wireTap sends its copy after
        split: {tokenize: ',', parallelProcessing: true, timeout: 300, steps: [log: a]} | split with a timeout
        multicast: {parallelProcessing: true, timeout: 300, steps: [log: a]} | multicast with a timeout
        recipientList: {constant: 'log:a', parallelProcessing: true, timeout: 300} | recipientList with a timeout
        onCompletion: {parallelProcessing: true, steps: [log: a]} | a parallel onCompletion
        idempotentConsumer: {simple: '${body}', steps: [log: a], idempotentRepository: '#class:org.apache.camel.support.processor.idempotent.MemoryIdempotentRepository'} | an idempotentRepository remembers
        pollEnrich: {constant: 'waybill:queue:other'} | pollEnrich takes a message or a file outside
        poll: {uri: 'file:other'} | poll takes a message or a file outside
        """)
    void aStepThatCanLoseAnAcknowledgedMessageIsRefusedWithItsLineAndReason(String step, String reason)
            throws Exception {
        String routes = "- from:\n    uri: waybill:queue:in\n    steps:\n      - " + step + "\n      - log: b\n";

        assertThat(refusalOf(folder, "", routes)).contains("routes.yaml:4: ", reason);
    }

    @Test
    void anErrorHandlerCannotPutAMessageIntoMemoryEither() throws Exception {
        String plain = route("plain", ONCE, "log: a");

        assertThat(refusalOf(
                        folder, "", "- errorHandler: {deadLetterChannel: {deadLetterUri: 'seda:failed'}}\n" + plain))
                .contains("in the errorHandler, a queue such as seda:");
        assertThat(refusalOf(
                        folder,
                        "",
                        "- onException: {exception: [java.lang.Exception], steps: [to: 'seda:failed']}\n" + plain))
                .contains("routes.yaml:1: a queue such as seda:");
    }

    @Test
    void aFilesErrorHandlerTakesTheFailuresOfItsOwnRoutesOnly() throws Exception {
        String handler = "- errorHandler: {deadLetterChannel: {deadLetterUri: 'waybill:queue:%s'}}\n";
        write(folder.resolve("flows/a.yaml"), handler.formatted("first") + route("a", "waybill:queue:a", FAIL));
        write(folder.resolve("flows/b.yaml"), handler.formatted("second") + route("b", "waybill:queue:b", FAIL));
        try (var broker = new FlowFixture(folder, DEAD_LETTERS, route("none", ONCE, FAIL))) {
            for (String queue : List.of("a", "b", "in")) {
                broker.send(queue, queue, Map.of());
            }
            broker.expect("first", "a");
            broker.expect("second", "b");
            broker.expect("failed", "in");
        }
    }
}
