"""The playground's Python side. web/src/engine/protocol.ts declares what crosses, as JSON."""

from oxml_mcp.browser.session import Session

__all__ = ["Session"]
