- route:
    id: whole
    from:
      uri: file:whole?readLockMinAge=50&delay=50&initialDelay=0
      steps:
        - split:
            xpath: /orders/order
            steps:
              - to: direct:order
- route:
    id: streamed
    from:
      uri: file:streamed?readLockMinAge=50&delay=50&initialDelay=0
      steps:
        - split:
            streaming: true
            xtokenize: /orders/order
            steps:
              - to: direct:order
- route:
    id: order
    from:
      uri: direct:order
      steps:
        - setHeader:
            name: JMSXGroupID
            xpath: {expression: normalize-space(/order/type), resultType: String}
        - setBody:
            xpath: {expression: normalize-space(/order/description), resultType: String}
        - toD: waybill:queue:${file:name.noext.single}
