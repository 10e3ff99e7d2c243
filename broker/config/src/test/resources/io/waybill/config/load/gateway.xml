<!-- What a broker at the edge adds: users, TLS, bridges and monitoring. -->
<amq:broker xmlns:amq="http://activemq.apache.org/schema/core" brokerName="gateway" useJmx="true">
  <amq:managementContext>
    <amq:managementContext createConnector="true" connectorPort="7099" jmxDomainName="gateway"/>
  </amq:managementContext>
  <amq:destinationPolicy>
    <amq:policyMap>
      <amq:policyEntry queue="orders.>">
        <amq:networkBridgeFilterFactory>
          <amq:conditionalNetworkBridgeFilterFactory replayWhenNoConsumers="true" replayDelay="2000"/>
        </amq:networkBridgeFilterFactory>
      </amq:policyEntry>
      <amq:policyEntry queue="orders.test"/>
    </amq:policyMap>
  </amq:destinationPolicy>
  <amq:networkConnectors>
    <amq:networkConnector name="inland" uri="static:(ssl://127.0.0.1:7616,tcp://127.0.0.1:7617)" duplex="true"
                          networkTTL="-1" userName="bridge" password="${java.vm.name}">
      <amq:excludedDestinations><amq:topic physicalName="local.>"/></amq:excludedDestinations>
    </amq:networkConnector>
  </amq:networkConnectors>
  <amq:plugins>
    <amq:statisticsBrokerPlugin/>
    <amq:simpleAuthenticationPlugin anonymousAccessAllowed="true">
      <amq:users><amq:authenticationUser username="ada" password="${java.vm.name}" groups="admins"/></amq:users>
    </amq:simpleAuthenticationPlugin>
    <amq:authorizationPlugin>
      <amq:map>
        <amq:authorizationMap>
          <amq:authorizationEntries>
            <amq:authorizationEntry queue=">" read="admins,anonymous" write="admins" admin="admins"/>
          </amq:authorizationEntries>
        </amq:authorizationMap>
      </amq:map>
    </amq:authorizationPlugin>
  </amq:plugins>
  <amq:sslContext>
    <amq:sslContext keyStore="broker.p12" keyStorePassword="${java.vm.name}"
                    trustStore="file:${activemq.conf}/clients.p12" trustStorePassword="${java.vm.name}"/>
  </amq:sslContext>
  <amq:transportConnectors>
    <amq:transportConnector uri="nio+ssl://127.0.0.1:7001?needClientAuth=true&amp;transport.enabledProtocols=TLSv1.3"/>
  </amq:transportConnectors>
</amq:broker>
