- route:
    id: copy
    from:
      uri: waybill:queue:copy.in
      steps:
        - to: waybill:queue:copy.out
- route:
    id: unpack
    from:
      uri: waybill:queue:unpack.in
      steps:
        - to: file:unpacked?fileName=map.json
        - setBody: {simple: "got ${body}"}
        - to: waybill:queue:unpack.out
- route:
    id: fragile
    from:
      uri: waybill:queue:fragile.in
      steps:
        - to: waybill:queue:fragile.out
        - filter:
            simple: "${body} == 'flaky' && ${header.JMSXDeliveryCount} == 1 || ${body} == 'poison'"
            steps:
              - throwException: {exceptionType: java.lang.IllegalStateException, message: "cannot take ${body}"}
- route:
    id: parallel
    from:
      uri: waybill:queue:parallel.in?concurrentConsumers=2
      steps:
        - to: PARTNER/parallel
        - convertBodyTo: {type: String}
        - to: waybill:queue:parallel.out
- route:
    id: durable
    from:
      uri: waybill:topic:bulletins
      parameters: {subscription: all, selector: "JMSXGroupID = 'wanted'"}
      steps:
        - to: waybill:queue:bulletins.kept?persistent=false&timeToLive=1h
- route:
    id: tick
    from:
      uri: timer:tick?repeatCount=2&period=10&delay=0
      steps:
        - setBody: {constant: tick}
        - to: seda:ticks
- route:
    id: from-lib
    from:
      uri: seda:ticks
      steps:
        - to: log:ticks
        - to: waybill:queue:ticks
