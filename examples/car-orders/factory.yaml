- route:
    id: factory
    from:
      uri: waybill:queue:orders.car
      steps:
        - log: "trying ${body} (group ${header.JMSXGroupID}, sequence ${header.JMSXGroupSeq}, attempt ${header.JMSXDeliveryCount})"
        - filter:
            simple: "${body} == 'Volvo V70'"
            steps:
              - throwException: {exceptionType: java.lang.IllegalStateException, message: The V70 is no longer made}
        - log: "built ${body}"
