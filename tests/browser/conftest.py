import json

import pytest

from oxml_mcp.browser import Session
from oxml_mcp.tools import Host, call_tool

_DEFAULTS = {
    "table": {"namespaces": {}, "columns": []},
    "validate": {"xsd_version": "auto", "dtd": "auto"},
    "edit": {"namespaces": {}},
}


class Page:
    """Asks as the playground does."""

    def __init__(self):
        self._session = Session()

    def reply(self, method, **request):
        return json.loads(self._session.handle(method, json.dumps(request)))

    def ask(self, method, **request):
        reply = self.reply(method, **request)
        assert "value" in reply, reply["error"]
        return reply["value"]

    def keep(self, documents, schemas=None, other=None, scope=None, stylesheets=None):
        """Each is a mapping of name to text. A text alone stands for `document.xml`."""
        documents = {"document.xml": documents} if isinstance(documents, str) else documents
        groups = {"documents": documents, "schemas": schemas or {}, "other": other or {}}
        groups["stylesheets"] = stylesheets or {}
        files = {
            group: [{"name": name, "text": text} for name, text in texts.items()]
            for group, texts in groups.items()
        }
        return self.ask("keep", **files, scope=scope or list(documents))

    def run(self, tab, offset=0, **arguments):
        return self.ask("run", call=self.call(tab, **arguments), offset=offset)

    def on_server(self, tab, offset=0, host=None, **arguments):
        """The result of the call that "Copy MCP call" gives."""
        call = self.call(tab, **arguments)
        line = self.ask("mcp_request", call=call, offset=offset, id=2, onDisk={})["line"]
        return call_tool(**json.loads(line)["params"], host=host or Host())["structuredContent"]

    @staticmethod
    def call(tab, **arguments):
        return {"tab": tab, "arguments": _DEFAULTS.get(tab, {}) | arguments}

    @staticmethod
    def marked(text, span):
        """What JavaScript's `text.slice(from, to)` gives."""
        return text.encode("utf-16-le")[2 * span["from"] : 2 * span["to"]].decode("utf-16-le")


@pytest.fixture
def page():
    return Page()
