"""The playground's main tasks in Firefox, served and as the offline file.

Playwright drives only its own build of Firefox, so these use Selenium and the system's.
"""

import json
import os
import shutil
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from pypdf import PdfWriter
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from tests.platforms.environments import ROOT, tool

DIST = Path(os.environ.get("OXML_DIST", ROOT / "dist"))
PATIENCE = 60  # seconds
REQUESTED = []
RUNAWAY = "count(//*[(.|//*)[(.|//*)[(.|//*)[(.|//*)[(.|//*)[@no]]]]]])"
# Firefox is to contact nothing but the test's server.
NO_BACKGROUND_TRAFFIC = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "app.normandy.enabled": False,
}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.2)  # each look is a request to the browser, which needs the processor
    return outcome


class Page:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads

    def visible(self, selector):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        return [each for each in found if each.is_displayed()]

    def click(self, label, *more):
        path = f"//button[normalize-space() = '{label}']"
        found = partial(self.driver.find_elements, By.XPATH, path)
        ready = wait_until(lambda: [b for b in found() if b.is_displayed() and b.is_enabled()])
        # A notice may lie over the button.
        self.driver.execute_script(
            "document.querySelector('#notice [aria-label=Dismiss]')?.click()"
        )
        ready[0].click()
        if more:
            self.click(*more)

    def editor(self, label):
        return wait_until(
            lambda: self.visible(f"[aria-label='{label}']:is([role=textbox], textarea)")
        )[0]

    def fill(self, label, text):
        editor = self.editor(label)
        editor.send_keys(Keys.CONTROL, "a")
        self.driver.execute_script("document.execCommand('insertText', false, arguments[0])", text)

    def expect(self, selector, text):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        texts = partial(self.driver.execute_script, script, selector)
        try:
            wait_until(lambda: any(text in each for each in texts()))
        except AssertionError:
            pytest.fail(f"{selector} has {texts()}, and not {text!r}")

    def open(self, *paths):
        # The button says where the file goes. The system's dialog is not to open.
        self.driver.execute_script("document.getElementById('picker').click = () => {}")
        self.click("Open file")
        self.driver.find_element(By.ID, "picker").send_keys("\n".join(map(str, paths)))


@pytest.fixture(scope="module")
def site():
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            REQUESTED.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=DIST / "web")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true", MOZ_REMOTE_SETTINGS_DEVTOOLS="1")
    downloads = tmp_path_factory.mktemp("downloads")
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.add_argument("--headless")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    for name, value in {**NO_BACKGROUND_TRAFFIC, **saving}.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(str(tool("geckodriver")))) as driver:
        driver.set_window_size(1400, 1000)
        yield Page(driver, downloads)


@pytest.fixture
def page(browser, site):
    """One page serves all, because starting Python takes seconds. An example resets it."""
    if not browser.driver.current_url.startswith(site):
        browser.driver.get(site)
    Select(browser.driver.find_element(By.ID, "examples")).select_by_visible_text("Atom feed")
    return browser


def test_query(page):
    page.fill("XML document", "<r><n>0.1</n><n>0.2</n><é>😀</é></r>")
    page.fill("XPath", "concat(sum(//n), //é)")
    page.expect("#results .value", "0.3😀")


def test_a_runaway_query_can_be_stopped(page):
    page.fill("XML document", f"<r>{'<a/>' * 300}</r>")
    page.fill("XPath", RUNAWAY)
    page.click("Stop")
    page.expect("#summary", "Stopped")
    page.fill("XPath", "count(//a)")
    page.expect("#results .value", "300")


def test_a_file_in_another_encoding_is_opened(page, tmp_path):
    (tmp_path / "wide.xml").write_bytes("<r>Zürich</r>".encode("utf-16"))
    page.open(tmp_path / "wide.xml")
    page.expect("[aria-label='XML document']", "Zürich")
    page.fill("XPath", "upper-case(/*)")
    page.expect("#results .value", "ZÜRICH")


def test_check(page):
    page.click("Verify", "Check")
    page.fill("XML document", "<r>\n<a>&nope;</a></r>")
    page.expect("#results", "line 2, column 4")
    page.expect(".cm-lintRange-error", "&nope;")


def test_validate(page):
    examples = Select(page.driver.find_element(By.ID, "examples"))
    examples.select_by_visible_text(next(o.text for o in examples.options if "nvoice" in o.text))
    page.click("Verify", "Validate")
    page.fill("XML document", "<unknown/>")
    page.expect("#results .entry", "unknown")


def test_a_pdf_invoice_against_rules_that_were_opened_first(page, tmp_path):
    (tmp_path / "total.sch").write_text(
        '<schema xmlns="http://purl.oclc.org/dsdl/schematron"><pattern><rule context="total">'
        '<assert test=". = 5">Wrong total.</assert></rule></pattern></schema>'
    )
    (tmp_path / "invoice.rnc").write_text("element invoice { element total { text } }")
    pdf = PdfWriter()
    pdf.add_attachment("factur-x.xml", b"<invoice><total>7</total></invoice>")
    pdf.write(tmp_path / "invoice.pdf")
    page.open(tmp_path / "total.sch")
    page.expect("#documents-menu", "total.sch")
    page.open(tmp_path / "invoice.pdf", tmp_path / "invoice.rnc")
    page.expect("#summary", "Invalid: 1 violation against invoice.rnc and total.sch")
    page.expect(".cm-lintRange-error", "<total>7</total>")


def test_a_schema_is_inferred_and_browsed(page):
    page.click("Verify", "Schema", "Infer a schema", "Use as schema")
    page.expect("#summary", "Valid against inferred.xsd")
    page.click("Schema", "Browse")
    page.expect("#results .branch", "feed")


def test_a_result_is_rendered_with_no_script_or_request(page, site):
    page.click("Transform", "XSLT")
    page.fill(
        "Stylesheet",
        '<html xsl:version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
        f'<style>@import "{site}probe";</style><img src="{site}probe"/><a href="#end">down</a>'
        '<p id="end">calm</p><script>document.body.append("ran")</script></html>',
    )
    page.expect("#summary", "by stylesheet.xsl")
    page.driver.switch_to.frame(page.driver.find_element(By.TAG_NAME, "iframe"))
    try:
        wait_until(lambda: page.visible("a"))[0].click()
        assert wait_until(lambda: page.visible("p:target"))[0].text == "calm"
        assert "ran" not in page.driver.find_element(By.TAG_NAME, "body").text
    finally:
        page.driver.switch_to.default_content()
    assert "/probe" not in REQUESTED


def test_edit(page):
    page.click("Change", "Edit")
    page.fill("XML document", "<r>\n<!-- keep -->\n<v n='1'/>\n</r>")
    page.fill("Nodes to edit", "//@n")
    page.fill("Value", "2")
    page.expect("#results .added", "+<v n='2'/>")
    page.click("Apply")
    page.expect("[aria-label='XML document']", "<!-- keep --><v n='2'/>")


def test_compare(page):
    page.click("Change", "Compare")
    page.fill("XML document", "<r><a>1</a></r>")
    page.fill("Other document", "<r> <a>1</a> <b/> </r>")
    page.expect("#summary", "1 change")
    page.expect("[aria-label='Other document'] .added", "<b/>")


def test_convert_and_download(page):
    page.click("Transform", "Convert")
    page.fill("XML document", "<r k='1'>é</r>")
    page.expect("#results", '"@k"')
    page.click("Download")
    [saved] = wait_until(lambda: [f for f in page.downloads.glob("*.json") if f.stat().st_size])
    assert json.loads(saved.read_bytes()) == {"r": {"@k": "1", "#text": "é"}}


def test_a_shared_link_opens_the_same_question(page):
    page.fill("XML document", "<r>shared</r>")
    page.fill("XPath", "string-length(/*) * 7")
    page.expect("#results .value", "42")
    page.click("Share")
    page.expect("#notice", "opied")
    link = page.driver.current_url
    page.driver.get("about:blank")
    page.driver.get(link)
    page.expect("#results .value", "42")


def test_the_offline_file(browser):
    browser.driver.get((DIST / "oxml-offline.html").as_uri())
    browser.fill("XML document", "<r><n>2</n><n>3</n></r>")
    browser.fill("XPath", "sum(//*:n) * 111")
    browser.expect("#results .value", "555")
