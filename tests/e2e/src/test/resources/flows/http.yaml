- route:
    id: xml
    from:
      uri: platform-http:/xml/{queue}
      parameters: {httpMethodRestrict: POST}
      steps:
        - setHeader:
            name: JMSXGroupID
            xpath: //groupID
        - toD: waybill:queue:${header.queue}
- route:
    id: json
    from:
      uri: platform-http:/api/orders/{queue}
      steps:
        - setHeader: {name: JMSXGroupID, jsonpath: $.customer}
        - split:
            jsonpath: $.items[*]
            steps:
              - toD: waybill:queue:${header.queue}
        - setHeader: {name: CamelHttpResponseCode, constant: "201"}
        - setBody: {simple: "thanks, ${header.JMSXGroupID}"}
- route:
    id: relay
    from:
      uri: platform-http:/relay/{queue}
      steps:
        - toD: waybill:queue:${header.queue}.before
        - to: PARTNER/fixed
        - convertBodyTo: {type: String}
        - toD: waybill:queue:${header.queue}
- route:
    id: switched
    from:
      uri: platform-http:/switched
      steps:
        - setBody: {constant: open}
