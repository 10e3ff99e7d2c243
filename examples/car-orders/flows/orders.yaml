- route:
    id: orders
    from:
      uri: file:inbox
      parameters: {move: ../processed, moveFailed: ../error}
      steps:
        - split:
            # For a file too large to read at once, write "xtokenize: /orders/order" and "streaming: true".
            xpath: /orders/order
            steps:
              - setHeader:
                  name: JMSXGroupID
                  xpath: {expression: normalize-space(/order/type), resultType: String}
              - setHeader: {name: JMSXGroupSeq, simple: "${exchangeProperty.CamelSplitIndex}++"}
              - setBody:
                  xpath: {expression: normalize-space(/order/description), resultType: String}
              # For messages that need not survive a restart, add "?persistent=false".
              - to: waybill:queue:orders.car
