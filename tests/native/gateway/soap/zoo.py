"""A WSDL with one of each thing that real ones have, and envelopes for it."""

from pathlib import Path

WSDL = Path(__file__).with_name("fixtures") / "zoo.wsdl"
BIRD = {"@type": "Bird", "name": "Pip", "wingspan": 0.25}


def envelope(body):
    return (
        '<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" xmlns:z="urn:zoo:types"'
        f' xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><e:Body>{body}</e:Body></e:Envelope>'
    )


def found(content):
    return envelope(f'<findResponse xmlns="urn:zoo">{content}</findResponse>')


def bird(content="<z:name>Pip</z:name><z:wingspan>0.25</z:wingspan>"):
    return f'<animal i:type="z:Bird">{content}</animal>'
