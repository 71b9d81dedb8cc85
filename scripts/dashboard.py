"""A browser on a server's pages."""

import json
import sys
import time
from typing import Any

from chromium import Page
from sample_project import ROUTE
from serving import Server

PATIENCE_SECONDS = 300
IS_DRAWN = "document.querySelector('main') !== null && !document.querySelector('[aria-busy]')"


class Dashboard:
    def __init__(self, page: Page, server: Server) -> None:
        self.page, self.server = page, server
        self.root = server.url + ROUTE.replace("/projects/", "/p/")

    def open(self, address: str) -> None:
        """A whole address, or one within the sample project."""
        self.page.open(address if address.startswith("http") else self.root + address)
        self.wait(IS_DRAWN)

    def wait(self, condition: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._holds(condition):
            if time.monotonic() > deadline:
                shown = self.page.evaluate("document.body.innerText.slice(0, 1500)")
                sys.exit(f"FAILED: never came true: {condition}\n{shown}")
            time.sleep(0.05)
        self.page.settle()

    def _holds(self, condition: str) -> bool:
        try:
            return bool(self.page.evaluate(f"Boolean({condition})"))
        except RuntimeError:
            # The page was left while it was being asked.
            return False

    def wait_for_text(self, selector: str, text: str) -> None:
        self.wait(f"{all_of(selector)}.some(it => it.textContent.includes({json.dumps(text)}))")

    def keys_until_toast(self, *keys: str, text: str) -> None:
        """A toast goes by itself, perhaps before a busy machine has looked, so the page notes each."""
        self.page.evaluate("""{
          const toast = document.getElementById("toast");
          window.toasts = "";
          const note = () => (window.toasts += toast.textContent);
          new MutationObserver(note).observe(toast, { childList: true });
        }""")
        self.keys(*keys)
        self.wait(f"window.toasts.includes({json.dumps(text)})")

    def wait_for_page(self, address_part: str) -> None:
        self.wait(f"location.href.includes({json.dumps(address_part)}) && {IS_DRAWN}")

    def texts(self, selector: str) -> list[str]:
        found: list[str] = self.page.evaluate(f"{all_of(selector)}.map(it => it.textContent)")
        return found

    def ask(self, selector: str, member: str) -> Any:
        """A property or a call of the first element that fits."""
        return self.page.evaluate(f"{all_of(selector)}[0].{member}")

    def keys(self, *keys: str) -> None:
        for key in keys:
            if key == "Enter":
                # Only a key with its text follows a link or sends a form.
                self.page.call(
                    "Input.dispatchKeyEvent", type="keyDown", key=key, text="\r", windowsVirtualKeyCode=13
                )
            else:
                self.page.press(key)

    def mouse(self, kind: str, share: float) -> None:
        """At this share of the first graph's width."""
        box = self.ask("canvas", "getBoundingClientRect().toJSON()")
        place = {"x": box["left"] + share * box["width"], "y": box["top"] + box["height"] / 2}
        pressing = {} if kind == "mouseMoved" else {"button": "left", "clickCount": 1}
        self.page.call("Input.dispatchMouseEvent", type=kind, **place, **pressing)
        self.page.settle()

    def address(self) -> str:
        return str(self.page.evaluate("location.href"))


def all_of(selector: str) -> str:
    return f"[...document.querySelectorAll({json.dumps(selector)})]"
