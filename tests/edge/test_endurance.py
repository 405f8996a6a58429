"""Many callers and many calls, of which nothing stays behind."""

from concurrent.futures import ThreadPoolExecutor

from oxml_mcp.limits import MIB
from tests.load.calls import call_for
from tests.servers import RUNAWAY


def test_twenty_concurrent_cold_requests_get_their_own_answers(cold_worker):
    def total(number):
        xml = f"<r><n>{number}</n><n>{number}</n></r>"
        return cold_worker.call("xml_query", xml=xml, xpath="sum(//n)")["content"][0]["text"]

    assert cold_worker.wasm_heap() == 0
    with ThreadPoolExecutor(20) as callers:
        assert list(callers.map(total, range(20))) == [str(2 * number) for number in range(20)]


def test_the_heap_levels_off_over_800_mixed_calls(cold_worker):
    calls = (call_for(number, handle=None) for number in range(1, 1_000))
    calls = [
        call for call in calls if "document" not in call.arguments and call.arguments != RUNAWAY
    ]
    heaps = []
    for start in (0, 400):
        for call in calls[start : start + 400]:
            result = cold_worker.call(call.tool, **call.arguments)
            assert call.expected in result["content"][0]["text"]
        heaps.append(cold_worker.wasm_heap() + cold_worker.javascript_heap())
    assert len(calls) >= 800
    assert heaps[1] - heaps[0] < MIB, heaps
    assert "stopped" not in cold_worker.log  # a replaced interpreter would hide growth


def test_no_document_is_kept(worker):
    summary = worker.call("xml_inspect", xml="<a/>")["structuredContent"]
    assert "document" not in summary
    result = worker.call("xml_query", document="doc:0123", xpath="/a")
    assert result["isError"]
    assert "keeps no documents" in result["content"][0]["text"]


def test_the_log_holds_no_document_text(cold_worker):
    xml = "<confidential>confidential</confidential>"
    too_many = "count(for $n in 1 to 999999 return map { $n: 'confidential' || $n })"
    for xpath in ("/confidential", "/confidential[", "error((), string(/))", too_many):
        cold_worker.call("xml_query", xml=xml, xpath=xpath)
    cold_worker.call("xml_check", xml=xml[:-1])
    cold_worker.post(b'{"confidential')
    assert "memory limit" in cold_worker.log
    assert "confidential" not in cold_worker.log
