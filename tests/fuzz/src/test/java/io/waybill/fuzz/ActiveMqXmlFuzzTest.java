package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

class ActiveMqXmlFuzzTest extends ConfigTarget {
    private static final String SPRING_FORMS = """
            <!DOCTYPE beans [<!ENTITY size "1 gb">]>
            <beans xmlns:p="http://www.springframework.org/schema/p">
              <import resource="m*.xml"/><import resource="jetty.xml"/>
              <property-placeholder location="file:${activemq.conf}/depot.properties"/>
              <bean id="policy" class="org.apache.activemq.broker.region.policy.PolicyEntry">
                <property name="queue" value="${site:a}.>"/><property name="memoryLimit"><value>&size;</value></property>
              </bean>
              <broker dataDirectory="${activemq.data}">
                <destinationPolicy><policyMap><policyEntries><ref bean="policy"/></policyEntries></policyMap></destinationPolicy>
                <persistenceAdapter><kahaDB directory="${activemq.base}/kahadb"/></persistenceAdapter>
                <plugins><jaasAuthenticationPlugin configuration="guests"/></plugins>
              </broker>
            </beans>
            """;

    /** Without a data folder of its own, a broker's old store would be looked for outside. */
    static Stream<byte[]> seeds() throws IOException {
        String gateway = new String(ConfigFolder.sample("gateway.xml"), UTF_8)
                .replace("useJmx=", "dataDirectory='${activemq.data}' useJmx=");
        return Stream.of(ConfigFolder.sample("depot.xml"), gateway.getBytes(UTF_8), SPRING_FORMS.getBytes(UTF_8));
    }

    @Test
    void theSeedsLoad() throws IOException {
        assertThat(seeds())
                .allSatisfy(seed ->
                        assertThat(folder.refusalOf("activemq.xml", seed)).isEmpty());
    }

    @MethodSource("seeds")
    @DictionaryEntries({
        "${",
        "${site}",
        "#policy",
        "-1",
        "2147483647",
        "9223372036854775807",
        "failover:(",
        "<![CDATA[",
        "&#10;"
    })
    @FuzzTest
    void aFileIsRefusedWithItsNameOrLoads(byte[] input) throws Exception {
        AllocationLimit.staysInProportion(input, content -> folder.loadOrRefuse("activemq.xml", content));
    }
}
