"""What each operation does, once, for the tools, the command line, the library and the page.

Each module has a `Request`, a `Result` and `run(request, documents, context)`. A host builds the
three arguments and words the result. Modules are imported one by one, to keep the start short.
"""

from oxml_mcp.operations.context import Context, Json, Reading, request_from
from oxml_mcp.operations.sources import Documents, Source, selection_of

__all__ = ["Context", "Documents", "Json", "Reading", "Source", "request_from", "selection_of"]
