- route:
    id: scrub
    from:
      uri: direct:scrub
      steps:
        - choice:
            when:
              - simple: "${body} == 'spam'"
                steps:
                  - stop: {}
              - simple: "${body} == 'urgent'"
                steps:
                  - setHeader: {name: JMSDestination, constant: queue://urgent}
              - simple: "${body} == 'secret'"
                steps:
                  - setBody: {constant: "***"}
                  - removeHeader: {name: pin}
              - simple: "${body} contains ','"
                steps:
                  - split:
                      tokenize: ","
                      steps:
                        - toD: waybill:${header.JMSDestination}
                  - stop: {}
- route:
    id: gate
    from:
      uri: direct:gate
      steps:
        - log: {message: passing, loggingLevel: DEBUG}
- route:
    id: gate2
    from:
      uri: direct:gate2
      steps:
        - log: {message: passing, loggingLevel: DEBUG}
- route:
    id: ping
    from:
      uri: direct:ping
      steps:
        - setHeader: {name: JMSDestination, constant: queue://ponged}
- route:
    id: pong
    from:
      uri: direct:pong
      steps:
        - setHeader: {name: JMSDestination, constant: queue://pinged}
