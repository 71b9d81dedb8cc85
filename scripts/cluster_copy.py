"""A SQLite store with triage and issues moves to PostgreSQL, where a server carries on from it."""

from checks import expect
from cluster import Machine, eventually, logged
from cluster_widget import COMMITS, develop
from gitea import Gitea
from postgres import Postgres

# Only the last regression comes after it.
MOVED = 184


def check_copy(machine: Machine, postgres: Postgres, gitea: Gitea) -> None:
    widget = develop(clone := machine.within("moved"), gitea, "moved")
    before = widget.filer(clone)
    widget.upload(before, range(MOVED))
    before.run("file")
    before.run("triage", "1", "--as=accepted", "--note=The price of the checks")
    before.run("triage", "2", f"--cause={widget.hashes[101]}")
    before.run("file")
    token = before.token("admin")
    issues = {number: (it["state"], widget.comments(number)) for number, it in widget.issues().items()}
    expect("SQLite has filed three", [issues[it][0] for it in sorted(issues)], ["closed", "open", "open"])

    url = postgres.new_database()
    before.run("copy", url)
    with widget.filer(machine.within("host")).given(STEPWATCH_DB=url).serving("copy", token=token) as server:
        client = clone.client_of(server, token)
        expect("the copy takes the token, and has the samples", client.run("export") == before.run("export"))
        server.await_analysis()
        expect(
            "and the incidents", client.ask("incidents")["incidents"], before.ask("incidents")["incidents"]
        )

        widget.upload(client, range(MOVED, COMMITS))
        eventually("a later regression is filed", lambda: len(widget.issues()) > len(issues))
        # It ends the filing that it has begun.
        expect("the server stops when asked", server.stop(), 0)
    after = {number: (it["state"], widget.comments(number)) for number, it in widget.issues().items()}
    expect("nothing was filed or said twice", after, {**issues, 4: ("open", [])})
    # Without the links, it would have had to find the issues by their markers.
    actions = [it["action"] for it in logged(server) if it.get("action") not in [None, "edited"]]
    expect("the server knew the old issues", actions, ["opened"])
