import pytest

from tests.xslt import documents
from tests.xslt.published import DOCBOOK, JOBS, Job, differences


@pytest.mark.parametrize(
    "job",
    [
        Job(DOCBOOK / "html/chunk.xsl", documents.book(1)),
        JOBS["nmap's report"],
        JOBS["ISO Schematron to XSLT"],
    ],
    ids=lambda job: job.stylesheet.name,
)
def test_the_output_is_xsltprocs(job):
    if not job.is_installed:
        pytest.skip("needs xsltproc, docbook-xsl and nmap-common")
    assert differences(job) == []
