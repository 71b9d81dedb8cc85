#!/usr/bin/env python3
"""Calls every route of a real server, and checks each request and answer against its OpenAPI description."""

import argparse
import json
import subprocess
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jsonschema import Draft202012Validator

import sample_project as sample
from checks import expect
from serving import Server, open_patiently, running_server

PROJECT = "/projects/{project}"
INCIDENT = f"{PROJECT}/incidents/{{incident}}"
JOB = f"{PROJECT}/jobs/{{incident}}"


class Caller:
    def __init__(self, server: Server) -> None:
        self.server, self.description = server, server.api("/openapi.json")
        self.uncalled = {
            (method, path) for path, item in self.description["paths"].items() for method in item
        }
        self.places: dict[str, object] = {"project": sample.ROUTE.removeprefix("/projects/")}

    def validate(self, value: Any, content: dict[str, Any]) -> None:
        schema = {**content["application/json"]["schema"], "components": self.description["components"]}
        Draft202012Validator(schema).validate(value)

    def call(
        self, route: str, body: Any = None, method: str | None = None, status: int = 200, **query: object
    ) -> Any:
        method, path = method or ("get" if body is None else "post"), f"/api/v1{route}"
        operation = self.description["paths"][path][method]
        self.uncalled.discard((method, path))
        if body:
            self.validate(body, operation["requestBody"]["content"])
        described = {parameter["name"] for parameter in operation.get("parameters", [])}
        url = f"{self.server.url}{path.format(**self.places)}?{urlencode(query)}"
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.server.token}"}
        data = None if body is None else json.dumps(body).encode()
        try:
            answer = open_patiently(urllib.request.Request(url, data, headers, method=method.upper()))
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            kind, text = answer.headers.get_content_type(), answer.read()
        content = operation["responses"].get(str(status), operation["responses"]["default"])["content"]
        found = (answer.status, kind in content, query.keys() - described)
        expect(f"{method.upper()} {route}: {status}", found, (status, True, set()))
        if kind != "application/json":
            return text
        self.validate(value := json.loads(text), content)
        return value


def read(api: Caller) -> None:
    for route in [
        "",
        "/analysis",
        "/commits",
        "/inbox",
        "/incidents",
        "/changes",
        "/export",
        "/uploads/context",
    ]:
        api.call(PROJECT + route)
    for route in ["/session", "/projects", f"{INCIDENT}/graph.svg", f"{INCIDENT}/code", f"{INCIDENT}/report"]:
        api.call(route)
    api.call(f"{INCIDENT}/report.md")
    api.places["id"] = next(
        it["compare"]["id"] for it in api.call(INCIDENT)["artifacts"] if "id" in it["compare"]
    )
    api.call(f"{PROJECT}/artifacts/{{id}}")
    api.call(f"{PROJECT}/search", q="quiet", limit=2, offset=1)
    for name in ["noisiest", "bimodal", "quiet"]:
        api.call(f"{PROJECT}/health", list=name)
    for benchmark in [sample.WORST, sample.BIMODAL]:
        api.call(f"{PROJECT}/series", benchmark=benchmark)
    api.call(f"{PROJECT}/series", status=404, benchmark="nothing")
    api.call(f"{PROJECT}/series/graph.svg", benchmark=sample.WORST, size="small")
    api.call(f"{PROJECT}/series/point", benchmark=sample.WORST, commit=sample.commit(sample.STEP))
    api.call(f"{PROJECT}/comparison", base=sample.commit(40), diff="main", threshold=0.1)


def work(api: Caller) -> None:
    worker = {"worker": "lab-1", "lease_seconds": 600}
    claim = {**worker, "config": sample.CONFIGS[0]}
    api.call(f"{PROJECT}/jobs/claim", claim)
    api.call(f"{JOB}/renew", {**worker, "progress": "building"})
    api.call(f"{JOB}/release", {"worker": "lab-1", "failure": "no compiler"})
    api.call(f"{PROJECT}/jobs")
    api.call(f"{PROJECT}/jobs/retry", {})
    task = api.call(f"{PROJECT}/jobs/claim", claim)["task"]
    target, effect = task["targets"][0], {"levels": [100, 190], "interval": [0.85, 0.95], "runs": 20}
    parent, culprit = target["spans"][0]
    finding = {
        **{name: target[name] for name in ["benchmark", "metric"]},
        **{"kind": "bisect", "span": [parent, culprit], "reproduced": True, "effect": effect, "suspects": []},
        "culprits": [{"commits": [culprit], "parent": parent, "subject": "", "effect": effect, "share": 1}],
    }
    outcome = {
        "worker": "lab-1",
        "time": "2025-04-01T00:00:00Z",
        "config": task["config"],
        "cut_short": False,
    }
    outcome |= {"innocent_of": [], "findings": [finding]}
    first, again = (api.call(f"{JOB}/finish", outcome) for _ in range(2))
    expect("an outcome that is sent again has the same answer", (again, bool(first["news"])), (first, True))
    expect("the culprit is stored", api.call(INCIDENT)["incident"]["culprit"], culprit)


def write(api: Caller, run: dict[str, Any]) -> None:
    api.call(f"{PROJECT}/uploads", {"runs": [run]})
    api.call(f"{PROJECT}/comparisons", {"base": {"commit": sample.commit(40)}, "diff": {"runs": [run]}})
    api.call(f"{PROJECT}/triage", {"ids": [api.places["incident"]], "as": "accepted", "note": "known"})
    api.places["id"] = api.call(f"{PROJECT}/tokens", {"name": "ci", "scopes": ["upload"]}, status=201)["id"]
    api.call(f"{PROJECT}/tokens")
    api.call(f"{PROJECT}/tokens/{{id}}", method="delete")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path)
    stepwatch = parser.parse_args().stepwatch.resolve()
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(stepwatch, Path(folder), "--db=h.db") as server,
    ):
        command = [str(stepwatch), "token", "create", "owner", "--scope=admin", "--all-projects", "--db=h.db"]
        server.token = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=True
        ).stdout.strip()
        runs, api = sample.upload(server), Caller(server)
        api.places["incident"] = api.call(f"{PROJECT}/inbox")["items"][0]["id"]
        read(api)
        work(api)
        write(api, runs[-1])
        expect("every route was called", api.uncalled, set())


if __name__ == "__main__":
    main()
