import html
import json
from base64 import b64encode
from urllib.parse import quote

import pytest

from oxml_mcp.gateway.config import ConfigError, read_config
from oxml_mcp.gateway.secrets import Secrets
from tests.gateway.backends import write_config
from tests.gateway.soap.zoo import WSDL

SECRET = "k3y+/<&\"'=\\z"


@pytest.mark.parametrize(
    "spell", [str, html.escape, lambda it: quote(it, safe=""), lambda it: json.dumps(it)[1:-1]]
)
def test_a_secret_is_hidden_however_it_is_escaped(spell):
    echo = f"({spell(SECRET)})"
    hidden = Secrets([f"Bearer {SECRET}"]).hide({echo: [echo, 1, None]})
    assert hidden == {"([hidden])": ["([hidden])", 1, None]}


def test_a_short_value_spoils_no_data():
    assert Secrets(["1", "eu", ""]).hide('<a version="1.0">eu</a>') == '<a version="1.0">eu</a>'


def test_a_short_password_is_hidden_as_a_word():
    assert Secrets([], ["abc"]).hide("abc is wrong for abcd") == "[hidden] is wrong for abcd"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("100200, (100200). a=100200&b%3D100200\\n100200", "•, (•). a=•&b%3D•\\n•"),
        ("/pin/100200/ pin-100200", "/pin/•/ pin-•"),
        ("1100200 100200.50 7,100200 A100200 100200_1", None),
        ("tenant: reports.", "tenant: •."),
        ("/srv/reports/2026 reports.pdf sales-reports reportserver", None),
        ("xk3y-0123456789ax", "x•x"),
    ],
)
def test_a_short_secret_is_hidden_as_a_whole_token_and_a_long_one_anywhere(text, expected):
    hidden = Secrets(["reports", "k3y-0123456789a"], ["100200"]).hide(text)
    assert hidden.replace("[hidden]", "•") == (expected or text)


def test_a_user_name_is_no_secret(tmp_path):
    entry = {
        "wsdl": str(WSDL),
        "url": "http://127.0.0.1:9/",
        "headers": {"X-Auth-User": "${env.A}", "X-On-Behalf": "${env.USER}", "X-Key": "${env.K}"},
        "soap_headers": {"{urn:x}Login": {"userName": "${env.B}"}},
        "proxy": "http://${env.C}:pw@127.0.0.1:9",
    }
    variables = {"A": "anneke", "USER": "ulrike", "B": "bertil", "C": "carmen", "K": "k1"}
    hide = read_config(write_config(tmp_path, soap=[entry]), variables).secrets.hide
    assert (
        hide("anneke ulrike bertil carmen k1 pw") == "anneke ulrike bertil carmen [hidden] [hidden]"
    )


def test_credentials_that_are_written_out_are_hidden_too(tmp_path):
    entry = {
        "wsdl": str(WSDL),
        "url": "http://127.0.0.1:9/",
        "headers": {"Authorization": "Bearer first-1", "X-Api-Key": "second", "X-Town": "Vienna"},
        "soap_headers": {"{urn:x}Login": {"user": "keeper", "Password": "third-3"}},
    }
    hide = read_config(write_config(tmp_path, soap=[entry]), {}).secrets.hide
    assert hide("first-1 second third-3 Vienna keeper") == "[hidden] " * 3 + "Vienna keeper"


@pytest.mark.parametrize(
    "field",
    [
        "username_token: {username: u, password: *s3cret }",
        "username_token: {username: u, password: !s3cret }",
        "username_token: {username: u, password: my,s3cret}",
        "soap_headers: {Session: {key: k, gate: s3cret}}",
    ],
)
def test_a_fault_in_the_config_quotes_no_secret(tmp_path, field):
    path = tmp_path / "gateway.yaml"
    path.write_text(f"soap:\n- wsdl: {WSDL}\n  url: http://127.0.0.1:9/\n  {field}")
    with pytest.raises(ConfigError, match=r"in quotes|does not fit") as caught:
        read_config(path, {})
    assert "s3cret" not in str(caught.value)


def test_a_secret_is_hidden_in_base64():
    assert Secrets([SECRET]).hide(b64encode(SECRET.encode()).decode()).rstrip("=") == "[hidden]"
