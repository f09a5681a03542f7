"""Runs the studio and uses it in Chromium, by the words on the page. The manual's picture uses this too."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

PATIENCE = 180  # seconds, for a busy machine
_KEYS = {"Tab": (9, ""), "Enter": (13, "\r"), "ArrowRight": (39, ""), "ArrowDown": (40, "")}  # code, text
_SHIFT = 8

# These spare the processor: no animation, no spare processes, and no toolbar drawn as a page of its own.
_FRUGAL = (
    "force-prefers-reduced-motion",
    "disable-smooth-scrolling",
    "process-per-site",
    "in-process-gpu",
    "disable-gpu-compositing",
    "disable-software-rasterizer",
    "disable-extensions",
    "kiosk",
    "window-size=400,480",
    "js-flags=--no-turbofan",
    "disable-features=SpareRendererForSitePerProcess,PreloadTopChromeWebUI,WebUIOmniboxPopup,"
    "WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,OptimizationHints,AutofillServerCommunication",
)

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
_DROP = """
const [target, name, text] = arguments, dataTransfer = new DataTransfer();
dataTransfer.items.add(new File([text], name));
target.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));"""


def until(condition, patience=None):
    """It asks less often as the wait goes on, since each asking costs the browser some work."""
    began = time.monotonic()
    while not (found := condition()):
        waited = time.monotonic() - began
        assert waited < (patience or PATIENCE), "it never happened"
        time.sleep(min(0.1 + waited / 4, 1))
    return found


def programs():
    return shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")


class Server:
    def __init__(self, folder, environment=None):
        self.folder, self.log, self.environment = folder, folder / "errors.txt", environment
        self.port = 0  # and the same after a restart, as a user's would be

    def __enter__(self):
        command = [sys.executable, "-m", "fairdice", "studio", "--no-browser", "--port", str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--folder", self.folder / "home"],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=self.environment,
            )
        said = re.search(r"(http://\S+:(\d+)/)\?token=(\w+)", self.process.stdout.readline())
        assert said, self.log.read_text()
        self.address, self.port, self.token = said[1], int(said[2]), said[3]
        return self

    def start_with(self, view, values):
        """As if this had been entered earlier."""
        file = self.folder / "home/views" / view / "state.json"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"format": "fairdice-studio-view", "version": 1, "values": values}))

    def __exit__(self, *_):
        self.process.terminate()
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
        for flag in _FRUGAL:
            options.add_argument(f"--{flag}")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(driver))
        self.downloads, self.server, self.run = downloads, None, self.driver.execute_script
        self.has_mouse = True
        self.driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)}
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, query="", width=400, height=480):
        """A small window is cheaper to draw."""
        self.resize(width, height)
        self.driver.get(f"{self.server.address}?token={self.server.token}&{query}")
        self.wait_for("return window.did_handshake")

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def wait_for(self, script, *arguments):
        return until(lambda: self.run(script, *arguments))

    def all(self, selector, pattern="", part=""):
        """The elements in sight whose text or spoken name matches, or one property of each."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility() && "
            "new RegExp(arguments[1]).test(each.getAttribute('aria-label') || each.innerText))"
            ".map((each) => each[arguments[2]] ?? each)",
            selector,
            pattern,
            part,
        )

    def find(self, selector, pattern=""):
        return until(lambda: self.all(selector, pattern))[0]

    def text(self, selector, pattern="."):
        return until(lambda: self.all(selector, pattern, "textContent"))[0]

    def key(self, key, holding=0):
        """To whatever has the focus."""
        code, text = _KEYS[key]
        event = {"key": key, "windowsVirtualKeyCode": code, "modifiers": holding}
        self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {**event, "type": "keyDown", "text": text})
        if key != "Tab":  # whose release does nothing
            self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {**event, "type": "keyUp"})

    def tab_to(self, element):
        """The focus must show at every stop on the way."""
        for stops in range(100):
            is_there, is_earlier, is_seen = self.run(_FOCUS, element)
            assert is_seen or not stops, self.run("return document.activeElement.outerHTML")[:300]
            if is_there:
                return
            self.key("Tab", holding=_SHIFT * is_earlier)
        raise AssertionError("Tab does not reach it")

    def press(self, words):
        control = self.find("button:enabled, summary, .q-checkbox", rf"(^|\n){words}")
        if self.has_mouse:
            control.click()
        else:
            self.tab_to(control)
            self.key("Enter")

    def go(self, words):
        """To a view."""
        self.press(words)
        self.find("[aria-current=page]", words)
        self.find(".view .card")

    def paste(self, name, text):
        self.run("arguments[0].focus(); arguments[0].select()", self.field(name))
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def value(self, name):
        return self.field(name).get_property("value")

    def choose(self, name, words):
        """From a list."""
        if self.has_mouse:
            self.find(".q-select", name).click()
            self.find(".q-item", words).click()
        else:
            self.tab_to(self.field(name))
            self.key("ArrowDown")
            self.find(".q-item")
            until(lambda: self.all(".q-manual-focusable--focused", words) or self.key("ArrowDown"))
            self.key("Enter")
        until(lambda: not self.all(".q-item"))

    def field(self, name):
        return self.find("input, textarea", f"^{name}")

    def type(self, name, text):
        field = self.field(name)
        if not self.has_mouse:
            self.tab_to(field)
        self.run("arguments[0].focus(); arguments[0].select()", field)
        # A line at a time, as if pasted: the page is laid out again for every key.
        for part in filter(None, re.split("(\n)", text)):
            if part == "\n":
                self.key("Enter")
            else:
                self.driver.execute_cdp_cmd("Input.insertText", {"text": part})

    def drop(self, path):
        self.find(".drop button")
        self.run(_CATCH_CHOOSER)
        self.press("(Or d|D)rop a ")
        self.wait_for("return window.chooser").send_keys(str(path))

    def drop_beside(self, selector, name, text):
        """As a file that is dragged in and let go somewhere else than on a drop zone."""
        self.run(_DROP, self.find(selector), name, text)

    def download(self, words, name):
        (self.downloads / name).unlink(missing_ok=True)
        self.press(words)
        return self.downloaded(name)

    def downloaded(self, name):
        file = self.downloads / name
        until(lambda: file.exists() and file.stat().st_size)
        return file.read_bytes()

    def picture(self, selector):
        return self.run("return arguments[0].toDataURL()", self.find(f"{selector} canvas"))

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
