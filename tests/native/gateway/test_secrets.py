import html
import json
from base64 import b64encode
from urllib.parse import quote

import pytest

from oxml_mcp.native.gateway.secrets import Secrets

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


def test_a_secret_is_hidden_in_base64():
    assert Secrets([SECRET]).hide(b64encode(SECRET.encode()).decode()).rstrip("=") == "[hidden]"
