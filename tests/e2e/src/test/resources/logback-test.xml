<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>

  <!-- The clients would report every link that a test cuts on purpose. Classic's process sets a level of its own. -->
  <root level="${e2e.logLevel:-OFF}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
