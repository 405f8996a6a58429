import json

import pytest

from oxml_mcp.browser import Session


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

    def run(self, tool, xml, offset=0, **arguments):
        self.ask("keep", text=xml)
        return self.ask("run", call={"tool": tool, "arguments": arguments}, offset=offset)

    @staticmethod
    def marked(text, span):
        """What JavaScript's `text.slice(from, to)` gives."""
        return text.encode("utf-16-le")[2 * span["from"] : 2 * span["to"]].decode("utf-16-le")


@pytest.fixture
def page():
    return Page()
