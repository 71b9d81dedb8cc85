"""A forge that does not answer holds up no analysis."""

import select
import socket
from pathlib import Path

from checks import expect
from cluster import PATIENCE_SECONDS, Machine, eventually
from postgres import Postgres

HISTORY = Path(__file__).resolve().parent.parent / "examples/history.csv"


def check_silent_forge(machine: Machine, postgres: Postgres) -> None:
    with socket.create_server(("127.0.0.1", 0)) as forge:
        forge.settimeout(PATIENCE_SECONDS)
        api = f"http://127.0.0.1:{forge.getsockname()[1]}/api/v1"
        settings = f'[forge]\nkind = "gitea"\napi = "{api}"\nrepository = "bot/silent"\n'
        (machine.folder / "stepwatch.toml").write_text(settings)
        host = machine.given(STEPWATCH_DB=postgres.new_database(), STEPWATCH_FORGE_TOKEN="unread")
        host.run("ingest", str(HISTORY))
        with host.serving("server") as server, forge.accept()[0] as request:
            host.run("ingest", "-", "--commit=next", given="BenchmarkNew 1 100 ns/op\n")
            eventually(
                "an upload is analysed while the forge is silent",
                lambda: server.api("/projects")["items"][0]["analysed"],
            )
            hang_up = select.poll()
            hang_up.register(request, select.POLLRDHUP)
            expect("    before the server has given up on the forge", hang_up.poll(0), [])
