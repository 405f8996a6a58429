"""Time, memory, cancellation and the end of every process, through the real command."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed

import httpx2
import psutil
import pytest

from oxml_mcp.native.workers.pool import QUEUE_LENGTH
from tests.servers import (
    PATIENCE,
    RUNAWAY,
    http_server,
    post_stateless,
    request,
    stdio_server,
    tool_call,
    wait_until,
)

NO_TIME_LIMIT = ("--timeout", 10 * PATIENCE)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def runaway_worker(server, start):
    """The one warm worker, once the runaway call that `start` sends is running in it."""
    [worker] = server.workers()
    before = worker.cpu_times().user
    start()
    wait_until(lambda: worker.cpu_times().user > before + 0.2)
    return worker


def stdio_runaway(server):
    server.call("xml_check", xml="<a/>")
    return runaway_worker(server, lambda: server.send(tool_call("run", "xml_query", **RUNAWAY)))


def test_a_runaway_call_holds_up_nothing_and_stops_when_cancelled():
    with stdio_server(*NO_TIME_LIMIT) as server:
        worker = stdio_runaway(server)
        server.send(request(1, "ping"))
        assert server.receive()["id"] == 1
        assert not server.call("xml_check", xml="<a/>")["isError"]
        cancel = {"method": "notifications/cancelled", "params": {"requestId": "run"}}
        server.send({"jsonrpc": "2.0", **cancel})
        wait_until(lambda: is_gone(worker))
        assert not server.call("xml_check", xml="<a/>")["isError"]


def test_limits_are_named_and_a_handle_outlives_the_workers(tmp_path):
    (tmp_path / "dense.xml").write_text("<r>" + "<a b=''/>" * 1_500_000 + "</r>")
    flags = ("--max-memory-mib", 200, "--documents", tmp_path)
    with stdio_server(*flags) as server:
        handle = server.call("xml_inspect", xml="<a>kept</a>")["structuredContent"]["document"]
        refusal = server.call("xml_query", document="dense.xml", xpath="count(//a/..)")
        assert refusal["isError"]
        assert "200 MiB (--max-memory-mib)" in refusal["content"][0]["text"]
        wait_until(server.workers)[0].kill()
        answer = server.call("xml_query", document=handle, xpath="/a")
        assert answer["structuredContent"]["values"] == ["kept"]
        assert "Traceback" not in server.log


def test_the_time_limit_stops_a_call_and_closed_input_leaves_no_process():
    with stdio_server("--timeout", 1.5) as server:
        worker = stdio_runaway(server)
        assert "1.5 s (--timeout)" in server.receive()["result"]["content"][0]["text"]
        assert not server.call("xml_check", xml="<a/>")["isError"]
        workers = [worker, *server.workers()]
        server.process.stdin.close()
        assert server.process.wait(PATIENCE) == 0
        assert all(map(is_gone, workers))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere an orphan lasts to its time limit")
@pytest.mark.parametrize(("how", "status"), [("SIGTERM", 0), ("SIGINT", 130), ("SIGKILL", -9)])
def test_a_signal_leaves_no_process(how, status):
    with stdio_server(*NO_TIME_LIMIT) as server:
        worker = stdio_runaway(server)
        server.process.send_signal(signal.Signals[how])
        assert server.process.wait(PATIENCE) == status
        wait_until(lambda: is_gone(worker))
        assert server.log == ""


def test_over_http_a_disconnect_cancels_a_full_queue_refuses_and_sigterm_ends_all():
    runaway = tool_call(1, "xml_query", **RUNAWAY)
    callers = QUEUE_LENGTH + 2
    with (
        http_server("--workers", 1, *NO_TIME_LIMIT) as server,
        server.client(limits=httpx2.Limits()) as http,
        ThreadPoolExecutor(callers) as threads,
    ):
        post_stateless(http, tool_call(1, "xml_check", xml="<a/>"))
        [first_worker] = server.workers()
        with pytest.raises(httpx2.ReadTimeout):
            post_stateless(http, runaway, timeout=1)
        wait_until(lambda: is_gone(first_worker))

        calls = [threads.submit(post_stateless, http, runaway) for _ in range(callers)]
        assert "queue of 128 calls is full" in next(as_completed(calls)).result().text
        assert sum(call.done() for call in calls) == 1

        [worker] = server.workers()
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
        assert is_gone(worker)
        assert "Traceback" not in server.log
