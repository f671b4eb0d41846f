"""The report in real Chromium, driven over its DevTools pipe."""

import json
import shutil
import subprocess
from itertools import count

import pytest

from tests.support.needs import need

pytestmark = pytest.mark.program

# The browser's own services must reach no host either.
FLAGS = "--headless --no-sandbox --remote-debugging-pipe --disable-background-networking --no-proxy-server"
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Browser:
    def __init__(self, program, profile):
        # Chromium reads commands from descriptor 3, and answers on 4.
        piped = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"]
        command = [*piped, program, *FLAGS.split(), ONLY_LOOPBACK, f"--user-data-dir={profile}", "about:blank"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._numbers, self._unread, self._session, self._events = count(1), b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Network.enable")

    def close(self):
        self._process.communicate(b'{"id": 0, "method": "Browser.close"}\0')

    def call(self, method, **params):
        command = {"id": next(self._numbers), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        return self._receive(lambda message: message.get("id") == command["id"])["result"]

    def open(self, page, width=1280):
        """Returns every URL that the page asked for."""
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self._events.clear()
        self.call("Page.navigate", url=page.as_uri())
        self._receive(lambda message: message.get("method") == "Page.loadEventFired")
        sent = (event["params"] for event in self._events if event.get("method") == "Network.requestWillBeSent")
        return [each["request"]["url"] for each in sent]

    def value_of(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def _receive(self, is_awaited):
        while not (found := next(filter(is_awaited, self._events), None)):
            chunk = self._process.stdout.read1()
            assert chunk, "Chromium ended"
            *messages, self._unread = (self._unread + chunk).split(b"\0")
            self._events += map(json.loads, messages)
        return found


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    chromium = Browser(program, tmp_path_factory.mktemp("chromium"))
    yield chromium
    chromium.close()


@pytest.fixture
def markup(provider):
    return f"\"'></title><script>document.title='ran'</script><img src=\"{provider.url}/pixel.png\">"


@pytest.fixture
def page(project, provider, markup):
    """A report with markup in ids, texts, values, a problem, a field's name and the schema's description."""
    properties = {"vendor": {"type": "string"}, "<script>": {"enum": [markup]}}
    project.write("order.json", json.dumps({"description": markup, "properties": properties}))
    project.configure(schema="order.json", model={"name": "<script>"}, run={"max_attempts": 1})
    project.records({f"row {markup}": f"From {markup}", f"reject {markup}": f"Bad {markup} {'x' * 300}"})
    provider.script = lambda seen: {"vendor": markup, "<script>": markup if "From" in seen.record else "<script>"}
    project.run()
    project.cli("report", project.file, "-o", "report.html")
    return project.folder / "report.html"


def test_as_raw_html_the_markup_would_run_and_be_seen_to_fetch(browser, project, provider, markup):
    assert f"{provider.url}/pixel.png" in browser.open(project.write("raw.html", markup))
    assert browser.value_of("document.title") == "ran"


def test_the_page_fetches_nothing_and_shows_markup_as_text(browser, page, markup):
    assert browser.open(page) == [page.as_uri()]
    assert browser.value_of("document.title") == "orders · extract report"
    assert browser.value_of("document.querySelectorAll('script, img').length") == 0
    texts = browser.value_of("[...document.querySelectorAll('.text')].map(each => each.innerText)")
    assert texts == [f"From {markup}", f"Bad {markup} {'x' * 300}"]
    assert browser.value_of("document.querySelector('mark').innerText") == markup


@pytest.mark.parametrize("width", [320, 1280])
def test_nothing_sticks_out_of_the_window(browser, page, width):
    browser.open(page, width)
    browser.value_of("document.querySelector('details').open = true")
    assert browser.value_of("document.documentElement.scrollWidth") <= width
    clipped = "[...document.querySelectorAll('.panel')].filter(each => each.scrollWidth > each.clientWidth).length"
    assert browser.value_of(clipped) == 0
