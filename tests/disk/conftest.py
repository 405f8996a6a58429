import gc
from types import SimpleNamespace

import pytest

from oxml_mcp.native.cli import main
from tests.native.cli.conftest import in_empty_folder, save

__all__ = ["in_empty_folder", "save"]


@pytest.fixture
def oxml(capfd):
    """Runs the command in this process, which is a hundred times quicker than starting it."""

    def oxml(*arguments):
        status = main(list(map(str, arguments)))
        gc.unfreeze()
        out, err = capfd.readouterr()
        return SimpleNamespace(returncode=status, out=out, err=err)

    return oxml
