import pytest

from tests.gateway.soap.oracle import Oracle, Tools
from tests.gateway.soap.zoo import WSDL


@pytest.fixture(scope="package")
def tools(tmp_path_factory):
    return Tools(tmp_path_factory.mktemp("zoo"), WSDL)


@pytest.fixture(scope="package")
def oracle():
    return Oracle(WSDL)
