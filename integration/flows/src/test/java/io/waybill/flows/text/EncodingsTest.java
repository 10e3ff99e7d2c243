package io.waybill.flows.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EncodingsTest {

    @ParameterizedTest
    @CsvSource({"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkWinsOverTheStatedCharsetAndIsDropped(Charset saved) throws Exception {
        assertThat(decode("\uFEFFGöteborg".getBytes(saved), "ISO-8859-1")).isEqualTo("Göteborg");
    }

    @ParameterizedTest
    @CsvSource({"ISO-8859-1, ISO-8859-1", "UTF-16, UTF-16LE"})
    void xmlIsReadAsItWasSavedAndThenDeclaresUtf8(String declared, Charset saved) throws Exception {
        String xml = "<?xml version='1.0' encoding='" + declared + "'?><a>ö</a>";

        assertThat(decode(xml.getBytes(saved), null)).isEqualTo(xml.replace(declared, "UTF-8"));
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-16, UTF-8, ''",
        "ISO-8859-1, UTF-8, \uFEFF",
        "UTF-8, UTF-16LE, \uFEFF",
        "ISO-8859-1, UTF-16BE, \uFEFF"
    })
    void xmlThatContradictsItsDeclarationIsRefusedUnlessItsCharsetIsStated(String declared, Charset saved, String mark)
            throws Exception {
        String xml = "<?xml version='1.0' encoding='" + declared + "'?><a>ö</a>";
        byte[] bytes = (mark + xml).getBytes(saved);

        assertThatThrownBy(() -> decode(bytes, null))
                .hasMessageContaining("declares the encoding " + declared + ", but was saved in another");
        assertThat(decode(bytes, saved.name())).isEqualTo(xml.replace(declared, "UTF-8"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            <?xml version="1.0" encoding="runes"?><a/> | RUNES' is not known
            <?xml version="1.0" enc                    | not well-formed
            """)
    void aDeclarationThatCannotBeFollowedIsNamed(String xml, String cause) {
        assertThatThrownBy(() -> decode(xml.getBytes(ISO_8859_1), null))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void otherTextIsUtf8UnlessACharsetIsStated() throws Exception {
        byte[] latin = "Göteborg".getBytes(ISO_8859_1);

        assertThat(decode(latin, "ISO-8859-1")).isEqualTo("Göteborg");
        assertThatThrownBy(() -> decode(latin, null)).isInstanceOf(CharacterCodingException.class);
        assertThatThrownBy(() -> decode(latin, "runes")).hasMessageContaining("'runes' is not known");
    }

    private static String decode(byte[] bytes, String stated) throws CharacterCodingException {
        return Encodings.decode(bytes, Encodings.of(bytes, stated));
    }
}
