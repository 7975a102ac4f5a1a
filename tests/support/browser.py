"""Drives headless Chromium over its DevTools pipe, with real mouse and keyboard events."""

import base64
import json
import os
import select
import subprocess

TIMEOUT = 120  # seconds, for one message


class Browser:
    def __init__(self, profile, width=1600, height=900):
        # Chromium reads commands from descriptor 3 and answers on 4. Its sandbox cannot start as
        # root or in most containers, and the only pages here are our own.
        command = 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2'
        flags = ["--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu"]
        flags += ["--disable-background-networking", "--disable-component-update"]
        flags += ["--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
        self.process = subprocess.Popen(
            ["sh", "-c", command, "sh", *flags, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.unread, self.sent, self.session, self.events = b"", 0, {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)

    def close(self):
        self.process.communicate(timeout=TIMEOUT)  # it quits when the pipe closes

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "Chromium hangs"
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has quit, or is not installed"
            self.unread += chunk
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **params):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.sent:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, path):
        self.events = []
        self.send("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        """Return the expression's value, once the page has drawn what it was about to."""
        frame = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
        script = f"(async () => {{ {frame * 2} return {expression}; }})()"
        reply = self.send(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(element => element.textContent)")

    def click(self, selector, text=""):
        """Scroll to the first such element that holds the text, and click near its corner."""
        box = self.evaluate(f"""(element => {{
            element.scrollIntoView({{block: element.tagName == "PRE" ? "start" : "center"}});
            return element.getBoundingClientRect().toJSON();
        }})([...document.querySelectorAll({json.dumps(selector)})]
            .find(element => element.textContent.includes({json.dumps(text)})))""")
        place = {
            "x": box["x"] + min(box["width"] / 2, 99),
            "y": box["y"] + min(box["height"] / 2, 9),
        }
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def drag(self, points):
        kinds = ["mousePressed", *["mouseMoved"] * (len(points) - 1), "mouseReleased"]
        for kind, (x, y) in zip(kinds, [*points, points[-1]], strict=True):
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, x=x, y=y)

    def press(self, key):
        self.send("Input.dispatchKeyEvent", type="keyDown", key=key)

    def type(self, text):
        self.send("Input.insertText", text=text)

    def screenshot(self, path):
        self.evaluate("0")
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))

    def problems(self):
        """List what the console shows, and each request but that for the page."""
        console = self.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        return console + self.seen("Network.requestWillBeSent")[1:]
