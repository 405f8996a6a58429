"""The bundle, and wrangler's view of it."""

import json
import os
import select
import socket
import subprocess

from tests.edge.workerd import BUNDLE, PROGRAMS
from tests.outside_data import ROOT

WORKER = ROOT / "worker"


def modules(folder):
    wanted = (path for path in folder.iterdir() if path.suffix in (".mjs", ".wasm", ".bin"))
    return {path.name: path.read_bytes() for path in wanted}


def test_wrangler_would_deploy_the_very_bundle_that_is_tested(tmp_path):
    offline = {
        "WRANGLER_SEND_METRICS": "false",
        "WRANGLER_SEND_ERROR_REPORTS": "false",
        "WRANGLER_HIDE_BANNER": "true",  # the banner is what checks for updates
        "WRANGLER_NO_SKILLS_UPDATE_PROMPTS": "true",
        "CLOUDFLARE_CF_FETCH_ENABLED": "false",
    }
    with socket.create_server(("127.0.0.1", 0)) as proxy:  # catches what would still call out
        offline["HTTPS_PROXY"] = offline["HTTP_PROXY"] = (
            f"http://127.0.0.1:{proxy.getsockname()[1]}"
        )
        subprocess.run(
            [PROGRAMS / "wrangler", "deploy", "--dry-run", "--outdir", tmp_path / "upload"],
            cwd=WORKER,
            env={"PATH": os.environ["PATH"], "HOME": tmp_path, **offline},
            check=True,
        )
        assert select.select([proxy], [], [], 0)[0] == []
    assert modules(tmp_path / "upload") == modules(BUNDLE)


def test_the_bundle_is_under_32_mb():
    assert sum(map(len, modules(BUNDLE).values())) < 32_000_000


def test_the_worker_is_given_no_network_and_nothing_unsafe():
    config = (BUNDLE / "config.capnp").read_text()
    flags = json.loads((WORKER / "wrangler.json").read_bytes())["compatibility_flags"]
    assert '(name = "internet", network = (allow = []))' in config
    assert f"compatibilityFlags = {json.dumps(flags)}" in config
    assert flags == ["disallow_eval_during_startup"]
    assert "unsafe" not in config.lower()
