# With "exclusive: true" one consumer gets everything, and the other takes over when it goes.
- route:
    id: consumer1
    from:
      uri: waybill:queue:queue1
      parameters: {exclusive: false}
      steps:
        - log: "got ${header.JMSXGroupID}: ${body}"
- route:
    id: consumer2
    from:
      uri: waybill:queue:queue1
      parameters: {exclusive: false}
      steps:
        - log: "got ${header.JMSXGroupID}: ${body}"
