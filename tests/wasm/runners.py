"""The built engine under pytest-pyodide's runners, for the tests and the benchmark."""

import io
import json
import os
import tarfile
from contextlib import contextmanager
from functools import partial
from http.server import ThreadingHTTPServer
from threading import Thread

from pytest_pyodide.runner import NodeRunner, SeleniumChromeRunner
from pytest_pyodide.server import DefaultHandler
from selenium.webdriver import Chrome, ChromeOptions, ChromeService

from tests.outside_data import ROOT

CARRIED = (
    "tests/case_files.py",
    "tests/cases/*.json",
    "tests/safety/*.py",
    "tests/wasm/inside.py",
    "tests/xslt/sheets.py",
)
PATIENCE = 300  # seconds; only a hang takes this long


class Engine:
    """Starts Pyodide as the page and the worker do, with some of the tests installed beside it."""

    script_timeout = PATIENCE

    def load_pyodide(self):
        self.run_js(f"""
            const {{ installPackages }} = {self.import_installer};
            const get = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());
            const archives = await Promise.all(
                ["/packages.tar", "/inputs.tar", "/tests.tar"].map(get),
            );
            const installers = archives.map((archive) => installPackages(archive));
            const pyodide = await loadPyodide({{
                jsglobals: {{}},
                fsInit: (...site) => Promise.all(installers.map((install) => install(...site))),
            }});
            {self.POST_LOAD_PYODIDE_SCRIPT}
        """)

    def ask(self, function, *arguments):
        """Calls a function of inside.py. Its result comes as ASCII JSON, which nothing alters."""
        call = f"inside.{function}(*{arguments!a})"
        encoded = self.run(
            f"import json; from tests.wasm import inside; json.dumps({call}).encode().hex()"
        )
        return json.loads(bytes.fromhex(encoded))


class Node(Engine, NodeRunner):
    import_installer = 'require(path.resolve("packages.mjs"))'


class Chromium(Engine, SeleniumChromeRunner):
    import_installer = 'await import("/packages.mjs")'

    def get_driver(self, jspi=False):
        options = ChromeOptions()
        options.binary_location = os.environ["CHROMIUM"]
        options.arguments.extend(
            [
                "--headless",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                *(["--no-sandbox"] if os.geteuid() == 0 else []),
            ]
        )
        # With a driver named, Selenium Manager and its downloads never start.
        return Chrome(options, ChromeService(os.environ["CHROMEDRIVER"]))


class Files(DefaultHandler):
    def get_template(self, path):
        return self.server.carried if path == "/tests.tar" else super().get_template(path)

    def log_message(self, *_):
        pass


def _archive(more_files):
    paths = (path for pattern in CARRIED for path in ROOT.glob(pattern))
    files = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in {**files, **more_files}.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@contextmanager
def running(runtime, distribution, more_files=None):
    # pytest-pyodide's own server would listen on every interface.
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=distribution)) as server:
        server.carried = _archive(more_files or {})
        Thread(target=server.serve_forever, daemon=True).start()
        runner = {"node": Node, "chrome": Chromium}[runtime]
        engine = runner(server.server_port, dist_dir=distribution)
        try:
            yield engine
        finally:
            engine.quit()
            server.shutdown()
