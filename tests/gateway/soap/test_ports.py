import pytest

from oxml_mcp.gateway.config import ConfigError
from tests.gateway.soap.oracle import Tools
from tests.gateway.soap.zoo import SHOP

BASE = "http://127.0.0.1:9"


def addresses(folder, changes, **fields):
    text = SHOP.read_text()
    for old, new in changes.items():
        text = text.replace(old, new)
    (folder / "shop.wsdl").write_text(text)
    tools = Tools(folder, "shop.wsdl", **fields).by_name
    return {name: tool.endpoint.address.url.removeprefix(BASE) for name, tool in tools.items()}


@pytest.mark.parametrize(
    ("changes", "fields"),
    [
        ({}, {"url": BASE}),
        ({}, {"url": f"{BASE}/orders"}),
        ({}, {"url": f"{BASE}/orders", "operations": "Pay"}),
        ({"/billing": ":81/orders"}, {"url": f"{BASE}/orders"}),
        ({"/billing": "/orders?service=billing"}, {"url": f"{BASE}/orders"}),
        ({"shop.invalid/billing": "bank.invalid/orders"}, {"url": f"{BASE}/orders"}),
        ({"shop.invalid": "server:port"}, {"url": f"{BASE}/orders"}),
        ({'name="Pay"><input': 'name="List"><input'}, {"url": BASE, "operations": "List"}),
    ],
)
def test_one_url_for_ports_at_different_addresses_stops_the_start(tmp_path, changes, fields):
    with pytest.raises(ConfigError, match=r"(?s)`port`.*Orders at http\S+: List\n  Billing at "):
        addresses(tmp_path, changes, **fields)


@pytest.mark.parametrize(
    ("changes", "fields", "expected"),
    [
        ({}, {"url": BASE, "port": "Billing"}, {"Pay": ""}),
        ({}, {"url": f"{BASE}/billing", "operations": "Pay"}, {"Pay": "/billing"}),
        ({}, {"url": {"Orders": f"{BASE}/a", "Billing": f"{BASE}/b"}}, {"List": "/a", "Pay": "/b"}),
        ({"/billing": "/orders/"}, {"url": BASE}, {"List": "", "Pay": ""}),
        (
            {"http://shop.invalid/billing": "https://shop.invalid:8443/orders"},
            {"url": BASE},
            {"List": "", "Pay": ""},
        ),
        (
            {'name="Pay"><input': 'name="List"><input'},
            {"url": {"Orders": f"{BASE}/a", "Billing": f"{BASE}/b"}},
            {"Orders_List": "/a", "Billing_List": "/b"},
        ),
    ],
)
def test_each_operation_goes_to_its_own_port(tmp_path, changes, fields, expected):
    assert addresses(tmp_path, changes, **fields) == expected


@pytest.mark.parametrize(
    ("fields", "mention"),
    [
        ({"url": {"Order": BASE}}, "Use Orders or Billing"),
        ({"url": {"Orders": BASE}, "port": "Orders"}, "Leave `port` out"),
        ({"url": {}}, "at least one port"),
    ],
)
def test_a_wrong_list_of_addresses_stops_the_start(tmp_path, fields, mention):
    with pytest.raises(ConfigError, match=mention):
        addresses(tmp_path, {}, **fields)
