package io.waybill.e2e.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.client.Messages;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.nio.file.Path;
import org.apache.qpid.jms.JmsQueue;
import org.junit.jupiter.api.Test;

/** The AMQP libraries of other languages, each driven by a small program in {@code src/test/clients}. */
class AmqpLibrariesIT extends OverAmqp {

    private static final Path PROGRAMS = Path.of("src", "test", "clients").toAbsolutePath();
    private static final Path NODE_PREFIX = Path.of("target", "rhea").toAbsolutePath();

    @Test
    void protonForPythonSendsReceivesAndSettles() throws Exception {
        Prerequisites.needProtonForPython();
        play(Program.of(Prerequisites.PYTHON, PROGRAMS.resolve("amqp_client.py").toString()));
    }

    @Test
    void rheaForNodeSendsReceivesAndSettles() throws Exception {
        if (!Prerequisites.installWithNpm(NODE_PREFIX, "rhea@3.0.5")) {
            throw Prerequisites.missing("node, and npm to install rhea");
        }
        play(Program.of("node", PROGRAMS.resolve("amqp-client.js").toString())
                .env("NODE_PATH", NODE_PREFIX.resolve("node_modules").toString()));
    }

    private void play(Program program) throws Exception {
        JMSContext server = qpid();
        server.createConsumer(new JmsQueue(queue + ".requests")).setMessageListener(question -> {
            try {
                server.createProducer()
                        .setJMSCorrelationID(question.getJMSCorrelationID())
                        .send(question.getJMSReplyTo(), "answer");
            } catch (JMSException e) {
                throw new AssertionError(e);
            }
        });

        String printed = program.with(amqpUrl(), queue).output();

        assertThat(printed.lines())
                .containsExactly(
                        "got 300000",
                        "got accepted 0",
                        "got released 0",
                        "got released 0",
                        "got failed 0",
                        "got failed 1",
                        "got rejected 0",
                        "reply answer");
        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("rejected");
        assertThat(broker().api().texts("/queues/" + queue)).isEmpty();
    }
}
