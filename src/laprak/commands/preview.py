"""Serves the HTML report and the state of its build, and nothing else, to this computer."""

import json
import secrets
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

SCRIPT = Path(__file__).with_suffix(".js")
WAIT_SECONDS = 0.3


@dataclass(frozen=True)
class _State:
    # Counts the reports; 0 until there is one.
    version: int = 0
    building: bool = True
    error: str = ""
    notices: Sequence[str] = ()


class Preview:
    def __init__(self) -> None:
        self._page, self._state = b"<!DOCTYPE html><title>laprak</title><body>", _State()
        self._changed = threading.Condition()
        self._script = SCRIPT.read_bytes()
        # Other users of this computer, and web pages, cannot guess the address.
        self._prefix = f"/{secrets.token_urlsafe(9)}/"
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                found = answer(self.path)
                if found is None:
                    self.send_error(HTTPStatus.NOT_FOUND)
                    return
                kind, body = found
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Type", f"{kind}; charset=utf-8")
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                """The page asks several times a second."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self.address = f"http://127.0.0.1:{self._server.server_port}{self._prefix}"

    def _answer(self, path: str) -> tuple[str, bytes] | None:
        # Read before the page, which is then never older than the version that it claims.
        state = self._state
        if path == self._prefix:
            script = b"<script>%sfollow(%d)</script>" % (self._script, state.version)
            return "text/html", self._page + script
        if path.startswith(self._prefix + "state"):
            # The page names the version that it has, and hears of the next at once.
            with self._changed:
                if path.endswith(f"?{self._state.version}"):
                    self._changed.wait(WAIT_SECONDS)
                state = self._state
            return "application/json", json.dumps(asdict(state)).encode()
        return None

    def _change(self, **values: Any) -> None:
        with self._changed:
            self._state = replace(self._state, **values)
            self._changed.notify_all()

    def show_building(self) -> None:
        self._change(building=True)

    def show_page(self, page: bytes) -> None:
        self._page = page
        self._change(version=self._state.version + 1)

    def show_outcome(self, notices: Sequence[str], error: str = "") -> None:
        self._change(building=False, error=error, notices=notices)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
