"""A forge that does not answer holds up no analysis."""

import socket
from pathlib import Path

from checks import expect
from cluster import PATIENCE_SECONDS, Machine, eventually, logged
from ports import reserved_port
from postgres import Postgres
from serving import Server

HISTORY = Path(__file__).resolve().parent.parent / "examples/history.csv"


def has_given_up(server: Server) -> bool:
    return any(it.get("message") == "filing failed" for it in logged(server))


def check_silent_forge(machine: Machine, postgres: Postgres) -> None:
    """The forge is as silent to each later try, so filing is held up for five minutes."""
    with socket.create_server(("127.0.0.1", reserved_port())) as forge:
        forge.settimeout(PATIENCE_SECONDS)
        api = f"http://127.0.0.1:{forge.getsockname()[1]}/api/v1"
        settings = f'[forge]\nkind = "gitea"\napi = "{api}"\nrepository = "bot/silent"\n'
        (machine.folder / "stepwatch.toml").write_text(settings)
        host = machine.given(STEPWATCH_DB=postgres.new_database(), STEPWATCH_FORGE_TOKEN="unread")
        host = host.given(STEPWATCH_FORGE_WAIT_SCALE="0")
        host.run("ingest", str(HISTORY))
        with host.serving("server") as server, forge.accept()[0] as request:
            host.run("ingest", "-", "--commit=next", given="BenchmarkNew 1 100 ns/op\n")
            eventually(
                "an upload is analysed while the forge is silent",
                lambda: server.api("/projects")["items"][0]["analysed"],
            )
            expect("    before the server has given up on the forge", has_given_up(server), False)
            forge.close()
            request.close()
            eventually("    which it does once the forge is gone", lambda: has_given_up(server))
