soap:
  - wsdl: orders.wsdl
    url: http://127.0.0.1:9000/soap/order
