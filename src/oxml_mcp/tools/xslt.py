"""xml_transform with a stylesheet."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from oxml_mcp.operations import Json, xslt
from oxml_mcp.operations.sharing import each_shared
from oxml_mcp.serialization.characters import encoded
from oxml_mcp.store import Selection
from oxml_mcp.tools.answer import Answer, shortened
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.saving import names_folder, save_folder, save_text
from oxml_mcp.xslt.transformation import Serialized

_MOST_MESSAGES, _MESSAGE_CHARACTERS = 50, 1_000


def run_stylesheet(call: Call) -> Answer:
    given = call.arguments
    stylesheet = call.file(given["stylesheet"], "stylesheet") if "stylesheet" in given else None
    request = call.request(xslt.Request, stylesheet=stylesheet)
    documents = call.documents() if given.keys() & {"xml", "document", "documents"} else None
    run = partial(xslt.run, request)
    results = list(run(None, call) if documents is None else each_shared(documents, call, run))
    selection = documents if isinstance(documents, Selection) else None
    if not results:
        return Answer("", {"output": "", "method": "text"}).with_selection(selection)
    result = _combined(results, selection) if selection and selection.names[1:] else results[0]
    if call.save_as:
        return _saved(call, result, results[0].name).with_selection(selection)
    data = result._replace(messages=_abridged(list(result.messages))).to_json()
    text = "\n".join(filter(None, _lines(data)))
    is_xml = data.keys() == {"output", "method"} and data["method"] in ("xml", "xhtml")
    call.refuse_oversized(text, is_xml)
    return Answer(text or "The output is empty.", data).with_selection(selection)


def _saved(call: Call, result: xslt.Result, source: str | None) -> Answer:
    messages = _abridged(list(result.messages))
    data: Json = {"method": result.principal.parameters.method}
    data |= {"messages": messages} if messages else {}
    summary = "\n".join(f"Message: {message}" for message in messages)
    if not result.documents and not names_folder(call):
        return save_text(call, _encoded(result.principal), data, result.principal.output, summary)
    stem = xslt.stems([source])[source] if source else "result"
    files = result.files(stem, is_one_of_many=False)
    contents = {name: _encoded(each) for name, each in files.items()}
    return save_folder(call, contents, data, next(iter(files.values())).output, summary)


def _encoded(result: Serialized) -> bytes:
    return encoded(result.output, result.parameters.encoding)


def _combined(results: list[xslt.Result], selection: Selection) -> xslt.Result:
    """The outputs for several sources are result documents, named after their sources."""
    stems = xslt.stems(selection.names)
    files = [each.files(stems[each.name or ""], is_one_of_many=True) for each in results]
    return xslt.Result(
        None,
        results[0].principal._replace(output=""),
        {href: output for own in files for href, output in own.items()},
        [f"{each.name}: {message}" for each in results for message in each.messages],
    )


def _abridged(messages: list[str]) -> list[str]:
    kept = [shortened(each, _MESSAGE_CHARACTERS) for each in messages[:_MOST_MESSAGES]]
    return kept + ["(Later messages are left out.)"] * (len(kept) < len(messages))


def _lines(data: Json) -> Iterator[str]:
    yield data["output"]
    for document in data.get("result_documents", ()):
        yield f"--- {document['href']} ---\n{document['output']}"
    yield from (f"Message: {message}" for message in data.get("messages", ()))
