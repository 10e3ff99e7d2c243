package io.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import jakarta.jms.JMSSecurityException;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class LoggingTest {

    @Test
    void aClientsTextCannotStartALineInTheApplicationsLog() throws Exception {
        Logger logger = (Logger) LoggerFactory.getLogger("io.waybill");
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        try (Waybill broker = Waybill.builder()
                        .yaml("security: {users: [{name: shop, password: open}]}")
                        .start();
                var connection = new ActiveMQConnectionFactory(broker.jmsUrl()).createConnection("a\nb", "wrong")) {
            assertThatThrownBy(connection::start).isInstanceOf(JMSSecurityException.class);
        } finally {
            logger.detachAppender(log);
        }

        assertThat(log.list)
                .extracting(ILoggingEvent::getFormattedMessage)
                .anyMatch(line -> line.contains("'a\\nb'"))
                .noneMatch(line -> line.contains("\n"));
    }
}
