<beans xmlns="http://www.springframework.org/schema/beans">
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="from-the-file" persistent="false"
          useJmx="false" deleteAllMessagesOnStartup="true">
    <transportConnectors>
      <transportConnector uri="vm://xml"/>
    </transportConnectors>
  </broker>
</beans>
