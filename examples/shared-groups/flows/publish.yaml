- route:
    id: publish
    from:
      uri: platform-http:/publish/message
      parameters: {httpMethodRestrict: POST}
      steps:
        - setHeader:
            name: JMSXGroupID
            xpath: {expression: normalize-space(//groupID), resultType: String}
        - filter:
            simple: "${header.closeGroup} == 'true'"
            steps:
              - setHeader: {name: JMSXGroupSeq, constant: "-1"}
        # The answer, 202 with the message's id, comes once this is on disk.
        - to: waybill:queue:queue1
