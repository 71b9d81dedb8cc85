"""Checks in a real browser who gets in: signing in, a revoked token, and a page of another origin."""

import json
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from checks import expect
from dashboard import Dashboard
from sample_project import PROJECT, ROUTE
from serving import running_server


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: Any) -> None:
        pass


@contextmanager
def other_origin(folder: Path) -> Iterator[str]:
    """Another port of the same host, which is the closest a stranger gets: it shares the cookies."""
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def sign_in(board: Dashboard, token: str) -> None:
    board.page.type(token)
    board.keys("Enter")


def check_other_origin(board: Dashboard, origin: str, who: str, *, sees_graphs: bool) -> None:
    api = f"{board.server.url}/api/v1{ROUTE}"
    verdict = json.dumps(json.dumps({"ids": [1], "as": "noise"}))
    board.page.open(origin)
    outcomes = board.page.evaluate(f"""Promise.all([
      fetch("{api}/incidents", {{ credentials: "include" }}).then(() => "read", () => "refused"),
      new Promise((done) => Object.assign(new Image(), {{
        src: "{api}/incidents/1/graph.svg", onload: () => done(true), onerror: () => done(false),
      }})),
      fetch("{api}/triage", {{ method: "POST", mode: "no-cors", credentials: "include", body: {verdict} }})
        .catch(() => {{}}),
      fetch("{api}/triage", {{
        method: "POST", credentials: "include", body: {verdict},
        headers: {{ "Content-Type": "application/json" }},
      }}).catch(() => {{}}),
    ])""")
    state = board.server.api(f"{ROUTE}/incidents/1")["incident"]["state"]
    expect(f"another origin neither reads nor writes {who}", [outcomes[0], state], ["refused", "open"])
    expect(f"it is {'' if sees_graphs else 'not '}shown a graph", outcomes[1], sees_graphs)


def check_access(board: Dashboard, stepwatch: Path) -> None:
    server = board.server

    def token(*arguments: str) -> Any:
        command = [str(stepwatch), "token", *arguments, "--project", PROJECT, "--db", "history.db", "--json"]
        return json.loads(subprocess.run(command, cwd=server.folder, capture_output=True, check=True).stdout)

    with other_origin(server.folder / "other") as origin:
        check_other_origin(board, origin, "an open server", sees_graphs=False)
        with running_server(stepwatch, server.folder, "--db=history.db", "--public", name="public") as public:
            check_other_origin(Dashboard(board.page, public), origin, "a public server", sees_graphs=True)

        reader, judge = (token("create", scope, "--scope", scope) for scope in ["read", "triage"])
        server.token = reader["token"]
        board.open("/incidents?state=any")
        expect("once there is a token, the pages ask for one", board.texts("h1"), ["Sign in"])
        sign_in(board, "wrong")
        board.wait_for_text(".warning", "unknown")
        sign_in(board, reader["token"])
        board.wait_for_page("/incidents?state=any")
        expect(
            "a reader gets the page, and no triage",
            [len(board.texts(it)) for it in [".incident", ".actions"]],
            [3, 0],
        )
        expect("no script can read the session", board.page.evaluate("document.cookie"), "")
        board.ask("#account form button", "click()")
        board.wait_for_text("h1", "Sign in")
        sign_in(board, judge["token"])
        board.wait_for_text(".actions", "Accept")

        check_other_origin(board, origin, "for a visitor who is signed in", sees_graphs=False)
        board.open("/incidents")
        board.keys("j", "a")
        board.wait_for_text(".state", "accepted")
        print("ok: the visitor's own page does")
        token("revoke", str(judge["id"]))
        board.open("/incidents")
        expect("revoking a token signs its browser out", board.texts("h1"), ["Sign in"])
