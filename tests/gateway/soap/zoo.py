"""A WSDL with one of each thing that real ones have, envelopes for it, and a large WSDL."""

from pathlib import Path

WSDL = Path(__file__).with_name("fixtures") / "zoo.wsdl"
SHOP, ENCODED = WSDL.with_name("shop.wsdl"), WSDL.with_name("encoded.wsdl")
BIRD = {"@type": "Bird", "name": "Pip", "wingspan": 0.25}


def envelope(body, header=""):
    header = header and f"<e:Header>{header}</e:Header>"
    return (
        '<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" xmlns:z="urn:zoo:types"'
        f' xmlns:i="http://www.w3.org/2001/XMLSchema-instance">{header}<e:Body>{body}</e:Body>'
        "</e:Envelope>"
    )


def encoded_reply(parts, shared="", header=""):
    prefixes = (
        'xmlns:t="urn:tracker" xmlns:x="http://www.w3.org/2001/XMLSchema" '
        'xmlns:c="http://schemas.xmlsoap.org/soap/encoding/" xmlns:z='
    )
    body = f"<t:saveResponse>{parts}</t:saveResponse>{shared}"
    return envelope(body, header).replace("xmlns:z=", prefixes)


def found(content):
    return envelope(f'<findResponse xmlns="urn:zoo">{content}</findResponse>')


def bird(content="<z:name>Pip</z:name><z:wingspan>0.25</z:wingspan>"):
    return f'<animal i:type="z:Bird">{content}</animal>'


def write_large_wsdl(path, count, cycle=300, type_count=300):
    """As vSphere's: every operation reaches a base type that hundreds of others extend.

    `cycle` types refer to one another in a ring.
    """

    def for_each(template, numbers=range(count)):
        return "".join(template.format(n=n, next=(n + 1) % cycle) for n in numbers)

    types = for_each(
        '<x:complexType name="T{n}"><x:complexContent><x:extension base="t:Base"><x:sequence>'
        '<x:element name="f{n}" type="x:int"/>'
        '<x:element name="next" type="t:T{next}" minOccurs="0"/>'
        '<x:element name="other" type="t:Base" minOccurs="0"/>'
        "</x:sequence></x:extension></x:complexContent></x:complexType>",
        range(type_count),
    )
    elements = for_each('<x:element name="op{n}" type="t:T0"/>')
    messages = for_each('<message name="m{n}"><part name="p" element="t:op{n}"/></message>')
    abstract = for_each(
        '<operation name="op{n}"><input message="t:m{n}"/><output message="t:m{n}"/></operation>'
    )
    bound = for_each(
        '<operation name="op{n}"><s:operation soapAction=""/>'
        '<input><s:body use="literal"/></input>'
        '<output><s:body use="literal"/></output></operation>'
    )
    binding = '<s:binding transport="http://schemas.xmlsoap.org/soap/http"/>'
    path.write_text(
        '<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:t="urn:t" '
        'targetNamespace="urn:t" xmlns:s="http://schemas.xmlsoap.org/wsdl/soap/" '
        'xmlns:x="http://www.w3.org/2001/XMLSchema"><types><x:schema targetNamespace="urn:t">'
        f'<x:complexType name="Base"/>{types}{elements}</x:schema></types>{messages}'
        f'<portType name="P">{abstract}</portType>'
        f'<binding name="B" type="t:P">{binding}{bound}</binding></definitions>'
    )
    return path
