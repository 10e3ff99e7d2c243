<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>

  <!-- The frameworks would report every failure that a test causes on purpose. -->
  <logger name="io.waybill" level="WARN"/>
  <root level="OFF">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
