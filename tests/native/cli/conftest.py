import subprocess

import pytest

from tests.servers import COMMAND, PATIENCE


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save(tmp_path):
    """Writes a file in the command's folder, and gives its path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def oxml():
    """Runs the real command. Its result also has `out` and `err`, as text."""

    def oxml(*arguments, stdin="", **how):
        given = stdin.encode() if isinstance(stdin, str) else stdin
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
        done = subprocess.run([*COMMAND, *arguments], input=given, timeout=PATIENCE, **how)
        done.out = (done.stdout or b"").decode(errors="replace")
        done.err = (done.stderr or b"").decode()
        assert "Traceback" not in done.err
        return done

    return oxml
