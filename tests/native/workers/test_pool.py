import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest

from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB
from oxml_mcp.native.documents.handles import Handles
from oxml_mcp.native.documents.server_store import ServerStore
from oxml_mcp.native.workers.confinement import CallLimits
from oxml_mcp.native.workers.pool import Pool
from oxml_mcp.native.workers.progress import Progress
from oxml_mcp.native.workers.protocol import Job, Settings
from tests.native.workers import jobs
from tests.outside_data import ROOT
from tests.servers import PATIENCE

pytestmark = pytest.mark.anyio

LIMITS = CallLimits(PATIENCE, memory_bytes=256 * MIB, document_bytes=MIB)


@pytest.fixture
def handles():
    return Handles(MIB, PATIENCE)


@pytest.fixture
def settings():
    return Settings(LIMITS, has_documents=True, helpers=1)


@pytest.fixture
async def pool(settings, handles, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    pool = Pool(settings, ServerStore(handles, None), size=2, refuses_when_busy=True)
    await pool.open()
    yield pool
    await pool.close()


async def test_repeat_questions_find_the_tree_that_the_first_one_parsed(pool, handles):
    handle = handles.keep("<a/>")
    question = Job(jobs.tree_identity, (handle, 0.05), documents=(handle,))
    first = await pool.run(question)

    async def nap_twice_at_once():
        naps = (pool.run(Job(jobs.nap, (seconds,))) for seconds in (0.1, 0.2))
        return await asyncio.gather(*naps)

    # Until there are two workers, and the one without the tree would be the next in line.
    while (await nap_twice_at_once())[1] == first[0]:
        pass
    answers = await asyncio.gather(*(pool.run(question, wait_seconds=PATIENCE) for _ in range(3)))
    assert answers == [first] * 3


async def test_what_earlier_calls_left_in_a_worker_never_fails_a_call(pool):
    first, second = [await pool.run(Job(jobs.hoard, (120,))) for _ in range(2)]
    assert first != second


async def test_the_server_watches_memory_where_the_kernel_does_not(pool, settings):
    await pool.run(Job(jobs.hoard, (100,)))
    settings.limits = replace(LIMITS, memory_bytes=100 * MIB)  # the worker has the old limit
    before = await pool.run(Job(jobs.nap, (0,)))
    assert await pool.run(Job(jobs.nap, (0.5,))) != before


async def test_a_job_that_kills_every_worker_gets_an_error(pool):
    with pytest.raises(OxmlError, match="worker process ended"):
        await pool.run(Job(jobs.crash, ()))


async def test_a_fault_of_ours_quotes_no_document(pool, capfd):
    await pool.run(Job(jobs.nap, (0,)))
    pool.retire_idle(-1)  # its successor inherits the captured stderr
    with pytest.raises(OxmlError, match="fault of its own"):
        await pool.run(Job(jobs.fail, ("secret",)))
    log = capfd.readouterr().err
    assert ("KeyError" in log, "secret" in log) == (True, False)


async def test_an_idle_worker_is_retired_with_the_documents_it_holds(pool):
    first = await pool.run(Job(jobs.nap, (0,)))
    pool.retire_idle(PATIENCE)
    assert await pool.run(Job(jobs.nap, (0,))) == first
    pool.retire_idle(-1)
    assert await pool.run(Job(jobs.nap, (0,))) != first


async def test_a_call_and_its_helper_share_one_limit_on_memory(pool, tmp_path):
    assert await pool.run(Job(jobs.hoard_with_helper, (5, 0.3, tmp_path / "small"))) == ["b"]
    assert await pool.run(Job(jobs.hoard_with_helper, (125, 10, tmp_path / "large"))) is None


def test_off_linux_an_orphan_ends_itself_inside_a_regular_expression():
    program = """
import re, sys
from oxml_mcp.native.workers import confinement
sys.platform, confinement._ORPHAN_GRACE_SECONDS = "darwin", 0
with confinement.Watchdog(confinement.CallLimits(0.1, 0, 0)):
    re.fullmatch("(a|aa)+", "a" * 99 + "!")
"""
    finished = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, timeout=PATIENCE
    )
    assert (finished.returncode, finished.stderr) == (1, b"")


async def test_the_time_limit_grows_with_what_is_read(pool, settings):
    await pool.run(Job(jobs.nap, (0,)))
    settings.limits = replace(LIMITS, seconds=1)
    heard = []
    assert await pool.run(Job(jobs.read_then_nap, (PATIENCE, 1.2)), on_progress=heard.append)
    assert heard == [Progress(1, PATIENCE * MIB)]
    with pytest.raises(OxmlError, match=r"1 s \(--timeout\)\. "):
        await pool.run(Job(jobs.nap, (PATIENCE,)))
