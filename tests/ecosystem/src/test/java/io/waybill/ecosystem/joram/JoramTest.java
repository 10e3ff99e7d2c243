package io.waybill.ecosystem.joram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.platform.commons.support.ReflectionSupport;

/** The JORAM JMS conformance suite as it is published, with no test left out. */
class JoramTest {

    private static final int TESTS_IN_THE_SUITE = 196;

    @TestFactory
    Stream<DynamicTest> theWholeSuitePassesOverOpenWire() {
        return theWholeSuite(WaybillAdmin.Client.ACTIVEMQ);
    }

    @TestFactory
    Stream<DynamicTest> theWholeSuitePassesOverAmqp() {
        return theWholeSuite(WaybillAdmin.Client.QPID_JMS);
    }

    private static Stream<DynamicTest> theWholeSuite(WaybillAdmin.Client client) {
        List<TestCase> tests = ReflectionSupport.streamAllClassesInPackage(
                        "org.objectweb.jtests.jms.conform", TestCase.class::isAssignableFrom, name -> true)
                .flatMap(type -> Collections.list(new TestSuite(type).tests()).stream())
                .map(TestCase.class::cast)
                .toList();

        assertThat(tests).hasSize(TESTS_IN_THE_SUITE);
        return tests.stream()
                .map(test -> dynamicTest(test.toString(), () -> {
                    WaybillAdmin.CLIENT.set(client);
                    test.runBare();
                }));
    }
}
