# A tool that speaks JSON, in front of the SOAP service in soap_service.py.
plugins:
  - {id: xml, class: transform} # with no config, only steps use it

mcp:
  capabilities:
    tools:
      - name: order.lookup
        description: Look up an order by its id, such as A-17.
        input_schema:
          required: [envelope]
          additionalProperties: false
          properties:
            envelope:
              type: object
              required: ["@xmlns", Body]
              properties:
                "@xmlns": {const: "http://schemas.xmlsoap.org/soap/envelope/"}
                Body:
                  type: object
                  required: [GetOrder]
                  properties:
                    GetOrder:
                      type: object
                      required: ["@xmlns", id]
                      properties:
                        "@xmlns": {const: "urn:example:orders"}
                        id: {type: string}
        backend:
          kind: pipeline
          steps:
            - kind: plugin_transform
              id: encode
              plugin: xml
              config: {direction: json_to_xml, pointer: /arguments/envelope, root_name: Envelope}
            - kind: http
              id: fetch
              url: http://127.0.0.1:9000/soap/order
              method: post
              headers: {SOAPAction: '"urn:example:orders:GetOrder"'}
              body: /steps/encode/output/arguments/envelope
            - kind: plugin_transform
              id: decode
              plugin: xml
              config: {direction: xml_to_json, pointer: /steps/fetch/output/body, force_list: [line]}
          result: /steps/fetch/output/body/soap:Envelope/soap:Body/Order
