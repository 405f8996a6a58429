"""A pool that breaks while it holds a cancelled future prints a traceback in Python 3.11."""

import operator
import threading
from concurrent.futures import Future

from oxml_mcp.native.cli.parallel import results_in_parallel, share
from oxml_mcp.operations import Context


def test_only_the_pool_cancels_its_futures(monkeypatch):
    cancel, threads = Future.cancel, set()
    monkeypatch.setattr(
        Future, "cancel", lambda self: threads.add(threading.current_thread()) or cancel(self)
    )
    results = results_in_parallel("", str, 2, operator.add, list(map(str, range(5000))))
    assert [next(results), next(results)] == ["0", "1"]
    results.close()
    assert len(list(share(Context(), Context, 1, operator.is_, [["a"]] * 2000))) == 2000
    assert threading.current_thread() not in threads
