"""Runs the studio and uses it in Chromium, by the words on the page. The manual's picture uses this too."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

PATIENCE = 120  # seconds; the first toss may have to compile
TAB, ENTER, DOWN, RIGHT, SHIFT, CONTROL = "\ue004", "\ue007", "\ue015", "\ue014", "\ue008", "\ue009"

# Whether an element has the focus, and else whether it comes earlier; and whether the focus can be seen.
_FOCUS = """
const [wanted] = arguments, now = document.activeElement;
return [
  wanted == now,
  Boolean(now.compareDocumentPosition(wanted) & Node.DOCUMENT_POSITION_PRECEDING),
  now.checkVisibility() && (getComputedStyle(now).outlineStyle != 'none' || now.matches('.q-field *')),
]"""
# No driver can reach the system's dialog, so this notes which field asked for it.
_CATCH_CHOOSER = """
window.chooser = null;
const caught = (event) => { window.chooser = event.target; event.preventDefault(); };
for (const each of document.querySelectorAll('input[type=file]')) each.onclick = caught;"""


def until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


def programs():
    return shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")


class Server:
    def __init__(self, folder):
        self.folder, self.log = folder, folder / "errors.txt"

    def __enter__(self):
        command = [sys.executable, "-m", "fairdice", "studio", "--no-browser", "--port", "0"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--folder", self.folder / "home"], stdout=subprocess.PIPE, stderr=log, text=True
            )
        said = re.search(r"http://\S+:(\d+)/", self.process.stdout.readline())
        assert said, self.log.read_text()
        self.address, self.port = said[0], int(said[1])
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()


class Browser:
    def __init__(self, downloads):
        from selenium import webdriver

        options = webdriver.ChromeOptions()
        options.binary_location, driver = programs()
        quiet = "headless disable-gpu disable-quic no-first-run disable-background-networking no-proxy-server"
        for flag in [*quiet.split(), "disable-component-update", "disable-sync", "disable-dev-shm-usage"]:
            options.add_argument(f"--{flag}")
        options.add_argument("--force-prefers-reduced-motion")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(driver))
        self.downloads, self.address, self.run = downloads, "", self.driver.execute_script
        self.has_mouse = True
        self.driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)}
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, query="", width=560, height=640):
        """A small window is cheaper to draw."""
        self.resize(width, height)
        self.driver.get(f"{self.address}?{query}")
        self.wait_for("return window.did_handshake")

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def wait_for(self, script, *arguments):
        return until(lambda: self.run(script, *arguments))

    def all(self, selector, pattern=""):
        """The elements in sight whose text or spoken name matches."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility() && "
            "new RegExp(arguments[1]).test(each.getAttribute('aria-label') || each.innerText))",
            selector,
            pattern,
        )

    def find(self, selector, pattern=""):
        return until(lambda: self.all(selector, pattern))[0]

    def text(self, selector, pattern="."):
        return self.find(selector, pattern).get_property("textContent")

    def keys(self, keys, holding=None):
        """To whatever has the focus."""
        from selenium.webdriver import ActionChains

        actions = ActionChains(self.driver, duration=0)
        if holding:
            actions.key_down(holding).send_keys(keys).key_up(holding).perform()
        else:
            actions.send_keys(keys).perform()

    def tab_to(self, element):
        """The focus must show at every stop on the way."""
        for stops in range(100):
            is_there, is_earlier, is_seen = self.run(_FOCUS, element)
            assert is_seen or not stops, self.run("return document.activeElement.outerHTML")[:300]
            if is_there:
                return
            self.keys(TAB, holding=SHIFT if is_earlier else None)
        raise AssertionError("Tab does not reach it")

    def press(self, words):
        control = self.find("button, summary, .q-checkbox", rf"(^|\n){words}")
        if self.has_mouse:
            control.click()
        else:
            self.tab_to(control)
            self.keys(ENTER)

    def choose(self, name, words):
        """From a list."""
        if self.has_mouse:
            self.find(".q-select", name).click()
            self.find(".q-item", words).click()
        else:
            self.tab_to(self.field(name))
            self.keys(DOWN)
            self.find(".q-item")
            until(lambda: self.all(".q-manual-focusable--focused", words) or self.keys(DOWN))
            self.keys(ENTER)
        until(lambda: not self.all(".q-item"))

    def field(self, name):
        return self.find("input, textarea", f"^{name}")

    def type(self, name, text):
        field = self.field(name)
        if self.has_mouse:
            self.run("arguments[0].focus(); arguments[0].select()", field)
        else:
            self.tab_to(field)
            self.keys("a", holding=CONTROL)
        self.keys(text or "\ue003")

    def drop(self, path):
        self.find(".drop button")
        self.run(_CATCH_CHOOSER)
        self.press("(Or d|D)rop a ")
        self.wait_for("return window.chooser").send_keys(str(path))

    def download(self, words, name):
        file = self.downloads / name
        file.unlink(missing_ok=True)
        self.press(words)
        until(lambda: file.exists() and file.stat().st_size)
        return file.read_bytes()

    def picture(self, selector):
        return self.run("return arguments[0].toDataURL()", self.find(f"{selector} canvas"))

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
