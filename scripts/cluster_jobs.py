"""Two servers on one database, each with a worker: every job is done once, and every issue filed once."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from checks import expect
from cluster import Machine, eventually, is_served, logged, status_of
from cluster_widget import COMMITS, CULPRITS, Widget, develop
from gitea import Gitea
from postgres import Postgres
from serving import Server

# Only links name it.
PUBLIC_URL = "https://perf.example.invalid"
LAB = '[lab]\nbuild = "true"\nmeasure = ["sh", "measure.sh"]\n'
WORK_SECONDS = 900


def check_jobs(machine: Machine, postgres: Postgres, gitea: Gitea) -> None:
    widget = develop(machine.within("widget"), gitea, "widget")
    url = postgres.new_database()
    host = widget.filer(machine.within("host")).given(STEPWATCH_DB=url)
    tokens = {scope: host.token(scope) for scope in ["read", "upload", "triage"]}
    with (
        host.serving("first", f"--url={PUBLIC_URL}", token=tokens["read"]) as first,
        host.serving("second", f"--url={PUBLIC_URL}", token=tokens["read"]) as second,
    ):
        servers = [first, second]
        runners = [
            widget.clone(machine.within(it.log.stem)).client_of(it, tokens["upload"]) for it in servers
        ]
        with postgres.frozen("stepwatch.issues", url):
            widget.upload(runners[0], range(COMMITS // 2))
            eventually("one server files, and the other waits", lambda: postgres.waiting() >= 2)
            eventually("an issue is open, and a crash loses its link", widget.issues)
            postgres.restart(crash=True)
        # The servers have no clone, so they could never close a gap.
        linked = postgres.sql("SELECT count(parent) FROM stepwatch.commits", url)
        expect("the upload brought the whole line up to the branch's tip", int(linked), COMMITS - 1)
        widget.upload(runners[1], range(COMMITS // 2, COMMITS))
        eventually(
            "the servers file every regression",
            lambda: [it["issue"] is not None for it in incidents(first).values()] == [True] * len(CULPRITS),
        )

        done = work(runners, servers, postgres, url)
        found = incidents(second)
        jobs = sorted((job["incident"], job["kind"], job["error"]) for job in done)
        expected = sorted((it["id"], kind, None) for it in found.values() for kind in ["confirm", "bisect"])
        expect("each job was done once", jobs, expected)
        culprits = {name: widget.hashes[commit] for name, commit in CULPRITS.items()}
        expect("the culprits", {name: it["culprit"] for name, it in found.items()}, culprits)

        numbers = {name: issue_of(it) for name, it in found.items()}
        eventually(
            "each issue hears of its culprit",
            lambda: all(culprits[name] in "".join(widget.comments(it)) for name, it in numbers.items()),
        )
        page = f"/p/default/incidents/{found['Parse']['id']}"
        expect(
            "an issue links to its page", f"({PUBLIC_URL}{page})" in widget.issues()[numbers["Parse"]]["body"]
        )
        expect("which is served", is_served(second, page))

        for name, (one, other) in {"Parse": servers, "Start": servers[::-1]}.items():
            check_triage(machine.client_of(one, tokens["triage"]), other, widget, name)

        expect("the servers stop when asked", [server.stop() for server in servers], [0, 0])
        expect("each incident has one issue", sorted(widget.issues()), sorted(numbers.values()))
        for name, number in numbers.items():
            # A confirmation is not told if the culprit is known by then.
            news = [it.split("**")[1].strip(":.") for it in widget.comments(number)]
            news = news[1:] if news[0] == "Confirmed" else news
            expected_news = ["Culprit", "Accepted"] if name in ["Parse", "Start"] else ["Culprit"]
            expect(f"the issue of {name} was told each thing once", news, expected_news)
        failures = [it for server in servers for it in logged(server) if it.get("status") == 500]
        expect("no request failed", failures, [])


def incidents(server: Server) -> dict[str, Any]:
    """By their benchmarks."""
    server.await_analysis()
    items = server.api("/projects/default/incidents")["items"]
    return {" ".join(it["benchmarks"]).removeprefix("Benchmark"): it for it in items}


def issue_of(incident: Any) -> int:
    return int(incident["issue"].rpartition("/")[2])


def work(runners: Sequence[Machine], servers: Sequence[Server], postgres: Postgres, url: str) -> list[Any]:
    """Gives the jobs that the workers say they did."""
    gate = runners[0].folder.parent / "gate"
    gate.touch()

    def under_way(server: Server) -> dict[str, int]:
        jobs = server.api("/projects/default/jobs")["items"]
        return {
            job["worker"]: job["incident"] for job in jobs if job["state"] == "leased" and job["progress"]
        }

    with ExitStack() as stack:
        workers = []
        with postgres.frozen("stepwatch.leases", url):
            for runner in runners:
                (runner.folder / "stepwatch.toml").write_text(LAB)
                flags = ["--json", f"--work-dir={runner.folder}-builds"]
                worker = runner.given(GATE=str(gate), RUN_COUNTER=f"{runner.folder}-runs")
                workers.append(stack.enter_context(worker.start("work", *flags)))
                stack.callback(workers[-1].kill)
            eventually("two workers claim at the same moment", lambda: postgres.waiting() >= 2)
        stack.callback(gate.unlink, missing_ok=True)
        eventually(
            "each holds another job, which shows its progress", lambda: len(under_way(servers[0])) == 2
        )
        held = under_way(servers[0])
        postgres.restart(crash=True)
        eventually("the server is back after a crash", lambda: status_of(servers[1], "/healthz")[0] == 200)
        expect("the leases have outlived it", under_way(servers[1]), held)
        gate.unlink()
        answers = [it.communicate(timeout=WORK_SECONDS) for it in workers]
    failures = [answer for it, answer in zip(workers, answers, strict=True) if it.returncode != 0]
    expect("both workers end well", failures, [])
    return [job for output, _ in answers for job in json.loads(output)["done"]]


def check_triage(person: Machine, other: Server, widget: Widget, name: str) -> None:
    incident = incidents(other)[name]
    note, number = f"{name} checks more now", issue_of(incident)
    person.run("triage", str(incident["id"]), "--as=accepted", f"--note={note}")
    seen = other.api(f"/projects/default/incidents/{incident['id']}")["incident"]["state"]
    expect("the other server shows a triage at once", [incident["state"], seen], ["open", "accepted"])
    eventually("it closes the issue", lambda: widget.issues()[number]["state"] == "closed")
    expect("with the note", note in widget.comments(number)[-1])
