package io.waybill.e2e.flows;

import static io.waybill.e2e.flows.FlowBroker.orders;
import static io.waybill.support.client.Messages.group;
import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import jakarta.jms.Message;
import java.io.Writer;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The folder {@code whole} splits by XPath, and {@code streamed} by xtokenize. A file's orders go to the queue of its name. */
@WaybillOnly("Classic has no flows")
class FolderFlowIT extends WithFlows {
    private static final String TWO = orders("Citroën DS &amp; co", "Saab 9-5");

    @ParameterizedTest
    @ValueSource(strings = {"whole", "streamed"})
    void xmlGivesTheSameOrdersHoweverItWasSaved(String folder) throws Exception {
        List<byte[]> forms = List.of(
                ("\uFEFF" + TWO.replace("\n", "\r\n")).getBytes(UTF_8),
                (declaration("UTF-16") + TWO).getBytes(UTF_16),
                ("\uFEFF" + TWO).getBytes(UTF_16LE),
                (declaration("ISO-8859-1") + TWO).getBytes(ISO_8859_1),
                ("\n" + declaration("UTF-8")
                                + TWO.replace("<order>", "<!-- <order>old</order> --><order id='1'>")
                                        .replace("Saab 9", "Saab <!-- é -->9")
                                        .replace("DS &amp;", "<![CDATA[DS &]]>"))
                        .getBytes(UTF_8));
        for (int i = 0; i < forms.size(); i++) {
            site.write(folder + "/" + queue + "." + i + ".xml", forms.get(i));
        }

        for (int i = 0; i < forms.size(); i++) {
            TextReceiver receiver = consume(queue + "." + i);
            assertThat(group(receiver.expect("Citroën DS & co"))).isEqualTo("Citroën");
            receiver.expect("Saab 9-5");
            String processed = folder + "/processed/" + queue + "." + i + ".xml";
            site.awaitFile(processed);
            assertThat(site.path(processed)).hasBinaryContent(forms.get(i));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"whole", "streamed"})
    void aBadFileStoresNothingAndGoesToTheErrorFolderWithItsReason(String folder) throws Exception {
        Map<String, byte[]> bad = Map.of(
                "not well-formed at line 3",
                TWO.substring(0, TWO.indexOf("9-5")).getBytes(UTF_8),
                "has no group",
                TWO.replace("<type>Saab</type>", "").getBytes(UTF_8),
                "not valid UTF-8",
                TWO.getBytes(ISO_8859_1),
                "declares the encoding UTF-16",
                (declaration("utf-16") + TWO).getBytes(UTF_8),
                "DOCTYPE",
                ("<!DOCTYPE orders [<!ENTITY e SYSTEM '"
                                + site.path("waybill.yaml").toUri() + "'>]>" + orders("A &e;"))
                        .getBytes(UTF_8),
                "empty",
                new byte[0]);
        List<String> causes = List.copyOf(bad.keySet());
        for (String cause : causes) {
            site.write(folder + "/" + queue + "." + causes.indexOf(cause) + ".xml", bad.get(cause));
        }
        site.write(folder + "/" + queue + ".xml", orders("Saab 900"));

        consume(queue).expect("Saab 900");
        for (String cause : causes) {
            String name = queue + "." + causes.indexOf(cause);
            site.awaitFile(folder + "/error/" + name + ".xml");
            assertThat(site.path(folder + "/error/" + name + ".xml.reason"))
                    .content()
                    .contains(cause);
            assertThat(site.depth(name)).isZero();
        }
    }

    @Test
    void aNewFileOfTheSameNameAndContentIsStoredAgainAndBothAreKept() throws Exception {
        TextReceiver receiver = consume(queue);
        site.write("whole/" + queue + ".xml", orders("Saab 900"));
        Message first = receiver.expect("Saab 900");
        site.write("whole/" + queue + ".xml", orders("Saab 900"));
        receiver.expect("Saab 900");

        await("both files")
                .until(() -> site.path("whole/processed")
                                .toFile()
                                .list((folder, name) -> name.startsWith(queue + ".xml"))
                                .length
                        == 2);
        assertThat(FlowBroker.events(site.where(first.getJMSMessageID(), "acknowledged"))
                        .get(0))
                .contains("flow whole", "file " + queue + ".xml");
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "Elsewhere only a file's quiet time tells that its writer is done")
    void aFileThatItsWriterStillHasOpenIsLeftAlone() throws Exception {
        int half = TWO.indexOf("Saab");
        try (Writer writer = Files.newBufferedWriter(site.path("whole/" + queue + ".xml"))) {
            writer.append(TWO, 0, half).flush();
            site.write("whole/" + queue + ".later.xml.part", TWO)
                    .write("whole/" + queue + ".later.xml", orders("Saab 900"));
            consume(queue + ".later").expect("Saab 900");
            assertThat(site.path("whole/" + queue + ".xml")).exists();
            writer.append(TWO, half, TWO.length());
        }

        consume(queue).expect("Citroën DS & co", "Saab 9-5");
        assertThat(site.path("whole/" + queue + ".later.xml.part")).exists();
    }

    @Test
    void aFileWaitsWhileItsDestinationIsPaused() throws Exception {
        TextReceiver receiver = consume(queue);
        site.post("/api/v1/queues/" + queue + "/pause?side=send", "");
        site.write("streamed/" + queue + ".xml", TWO);
        site.awaitError("streamed", queue + ".xml will be tried again");

        site.post("/api/v1/queues/" + queue + "/resume?side=send", "");

        receiver.expect("Citroën DS & co", "Saab 9-5");
    }

    @Test
    void aFileTooLargeToReadAtOnceIsRefusedRatherThanFillTheHeap() throws Exception {
        site.write("whole/" + queue + ".xml", orders("Saab " + "9".repeat(4 << 20)));

        site.awaitFile("whole/error/" + queue + ".xml");
        assertThat(site.path("whole/error/" + queue + ".xml.reason")).content().contains("xtokenize");
    }

    private static String declaration(String encoding) {
        return "<?xml version=\"1.0\" encoding=\"" + encoding + "\"?>\n";
    }
}
