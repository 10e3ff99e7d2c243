- route:
    id: scrub
    from:
      uri: direct:scrub
      steps:
        - choice:
            when:
              - simple: "${body} contains 'spam'"
                steps:
                  - stop: {}
              - simple: "${body} contains 'urgent'"
                steps:
                  - setHeader: {name: JMSDestination, constant: queue://urgent}
- route:
    id: book
    from:
      uri: waybill:queue:invoices
      steps:
        - throwException: {exceptionType: java.lang.IllegalStateException, message: The ledger is closed}
