"""A SOAP 1.1 service for orders.wsdl that knows one order. Run alone, it is on port 9000."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree
from xml.sax.saxutils import escape

ORDERS = {
    "A-17": (
        '<Order xmlns="urn:example:orders"><shipped>1</shipped><line sku="00417">'
        "<name>Nuts &amp; bolts</name><quantity>12</quantity><price>4.50</price></line></Order>"
    )
}


def answer(request: bytes) -> tuple[int, str]:
    """The HTTP status and the content of the SOAP body."""
    order_id = ElementTree.fromstring(request).findtext(".//{urn:example:orders}id")
    return (200, ORDERS[order_id]) if order_id in ORDERS else fault(f"No order is {order_id}.")


def fault(reason: str) -> tuple[int, str]:
    parts = f"<faultcode>soap:Client</faultcode><faultstring>{escape(reason)}</faultstring>"
    return 500, f"<soap:Fault>{parts}</soap:Fault>"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        print(f"The service got:  {request.decode()}", flush=True)
        status, content = answer(request)
        reply = (
            '<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">'
            f"<soap:Body>{content}</soap:Body></soap:Envelope>"
        ).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/xml; charset=utf-8")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: object) -> None:
        """The envelope that is printed says more."""


def open_service(port: int) -> HTTPServer:
    return HTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    open_service(9000).serve_forever()
