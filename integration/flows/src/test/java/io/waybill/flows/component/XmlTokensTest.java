package io.waybill.flows.component;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class XmlTokensTest {

    @Test
    void eachPartDeclaresTheNamespacesOfItsAncestors() {
        assertThat(split("<a xmlns='urn:a' xmlns:s='urn:s'><s:b s:id='1'><c/></s:b><b xmlns=''/></a>", "//b", false))
                .containsExactly(
                        "<s:b xmlns=\"urn:a\" xmlns:s=\"urn:s\" s:id=\"1\"><c></c></s:b>",
                        "<b xmlns=\"\" xmlns:s=\"urn:s\"></b>");
    }

    @Test
    void whatAParserWouldChangeStaysEscaped() {
        String part = "<b n=\"&quot;'&lt;&gt;&amp;&#9;&#10;&#13;\">\"'&lt;&gt;&amp;\t\n&#13;ö🚗</b>";

        assertThat(split("<a>" + part + "</a>", "/a/b", false)).containsExactly(part);
    }

    @Test
    void textModeGivesOnlyTheText() {
        assertThat(split("<a><b>x &amp; <i>y</i><!-- no --><![CDATA[<z>]]></b><b/></a>", "/a/*", true))
                .containsExactly("x & y<z>", "");
    }

    @Test
    void aDocumentThatIsCutShortIsAnErrorAndNotAShorterList() {
        assertThatThrownBy(() -> split("<a><b/>", "//b", false)).hasMessageContaining("not well-formed");
    }

    @Test
    void aDoctypeIsRefused() {
        assertThatThrownBy(() -> split("<!DOCTYPE a><a/>", "//a", false)).hasMessageContaining("DOCTYPE");
    }

    private static List<String> split(String xml, String path, boolean onlyText) {
        List<String> parts = new ArrayList<>();
        new XmlTokens(new StringReader(xml), new ElementPath(path, Map.of()), onlyText, null)
                .forEachRemaining(parts::add);
        return parts;
    }
}
