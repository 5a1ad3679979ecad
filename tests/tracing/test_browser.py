"""The page in a real browser. These tests skip without selenium, Chromium and its driver."""

import os
import shutil

import pytest
from test_page import NEWTON

import matport as mp
from matport.tracing import examples
from matport.tracing.steps import trace

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys
CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="Chromium is not installed")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1280,900"""


class Reader:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, *keys):
        """Where the page is after these keys."""
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()
        return self.find("#where").text

    def click(self, selector):
        self.find(selector).click()
        return self.find("#where").text

    def picture(self):
        return self.browser.execute_script("return document.querySelector('canvas').toDataURL()")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root
    for flag in FLAGS.split() + (["--no-sandbox"] if as_root else []):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as started:
        yield started


@pytest.fixture
def reader(browser):
    yield Reader(browser)
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def show(reader, tmp_path, traced, original=None):
    traced.save(tmp_path / "page.html", original, at_event=True)
    reader.browser.get((tmp_path / "page.html").as_uri())


def test_keys_and_buttons_step_by_statement_and_by_iteration(reader, tmp_path):
    show(reader, tmp_path, examples.pruning())
    assert "# m:26" in reader.find("#port .running").text
    assert "was 75×3" in reader.find("#values").text
    pruned = reader.picture()

    assert reader.press(Keys.RIGHT) == "SMM_EM.m, line 27 · iter = 3"
    assert reader.click("#back") == "SMM_EM.m, line 26 · iter = 3"
    assert reader.press(Keys.DOWN) == "SMM_EM.m, line 26 · iter = 4"
    assert reader.picture() != pruned
    assert reader.click("#iteration-back") == "SMM_EM.m, line 26 · iter = 3"
    assert reader.picture() == pruned

    assert reader.press(*[Keys.RIGHT] * 5) == "SMM_EM.m, line 33 · iter = 3 · k = 1"
    assert "R has 3 columns again" in reader.find("#caption").text
    reader.click("#helpers")
    assert reader.press(Keys.LEFT) == "logstudentpdf.m, line 20 · iter = 3"
    assert reader.press(Keys.END, Keys.RIGHT) == "SMM_EM.m, line 79"
    assert reader.press(Keys.HOME, Keys.UP) == "SMM_EM.m, line 4"


@pytest.mark.parametrize("example", ["chol", "tree"])
def test_every_statement_of_the_port_can_be_shown(reader, tmp_path, example):
    show(reader, tmp_path, examples.EXAMPLES[example]())
    marked = reader.browser.execute_script("""
        const shown = stops.map((_, i) => i).filter((i) => !stops[i].depth).slice(0, 300);
        return shown.map((i) => (go(i), [stops[i].line, byId("port").querySelectorAll(".running")]))
            .map(([line, marks]) => [line, [...marks].map((mark) => mark.textContent).join()]);
    """)
    assert len(marked) > 150
    assert all(str(line) in text.partition("# m:")[2] for line, text in marked)


def test_the_original_follows_and_stays_text(reader, tmp_path):
    (tmp_path / "a&amp;b.m").write_text(NEWTON)
    show(reader, tmp_path, trace(mp.get_theta_from_eta, 0.5), tmp_path / "a&amp;b.m")
    assert reader.find("#original h2").text == "Your a&amp;b.m"
    assert reader.find("#original .running").text == NEWTON.splitlines()[0]
    assert reader.click("#original [data-number='8']").startswith("getThetaFromEta.m, line 27")
    assert reader.find("#original .running").text == "b = 1 / x;"


def test_pages_in_a_dark_notebook_keep_to_themselves(reader, tmp_path):
    frame = examples.chol()._repr_html_()
    notebook = f'<meta charset="utf-8"><body style="color: #eee"><input>{frame}{frame}'
    (tmp_path / "notebook.html").write_text(notebook, "utf-8")
    reader.browser.get((tmp_path / "notebook.html").as_uri())
    reader.find("input").send_keys("ac", Keys.LEFT, "b")
    assert reader.find("input").get_property("value") == "abc"

    reader.browser.switch_to.frame(0)
    reader.click("#next")
    assert reader.press(Keys.RIGHT) == "SMM_EM.m, line 11"
    assert reader.find("html").get_attribute("class") == "dark"
    reader.browser.switch_to.default_content()
    reader.browser.switch_to.frame(1)
    assert reader.find("#where").text == "SMM_EM.m, line 4"
