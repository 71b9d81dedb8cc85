#!/usr/bin/env python3
"""Holds every exchange of the forge tests with the fake GitHub against GitHub's OpenAPI description.

A request must match an operation, and use only its parameters and fields. The fake's successful
replies may leave fields out but invent none, so the client reads only fields that GitHub has.
Needs npm, and the `jsonschema` of requirements-lint.txt.
"""

import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema

from programs import ROOT, TARGET

VERSION = "24.0.0"
API_VERSION = "2022-11-28"
# All that the client calls. One that no test reaches would go unchecked, so it fails this script.
OPERATIONS = {
    "issues/add-assignees",
    "issues/add-labels",
    "issues/check-user-can-be-assigned",
    "issues/create",
    "issues/create-comment",
    "issues/create-label",
    "issues/delete-comment",
    "issues/delete-label",
    "issues/get",
    "issues/get-label",
    "issues/list-comments",
    "issues/list-for-repo",
    "issues/list-milestones",
    "issues/remove-label",
    "issues/update",
    "issues/update-comment",
    "pulls/get",
    "repos/create-commit-status",
    "repos/get",
    "repos/get-commit",
    "repos/get-content",
    "repos/list-pull-requests-associated-with-commit",
    "users/get-authenticated",
}


class Description:
    def __init__(self) -> None:
        package = TARGET / f"octokit-openapi-{VERSION}.tgz"
        if not package.exists():
            TARGET.mkdir(exist_ok=True)
            subprocess.run(["npm", "pack", "--silent", f"@octokit/openapi@{VERSION}"], cwd=TARGET, check=True)
        with tarfile.open(package) as archive:
            file = archive.extractfile("package/generated/api.github.com.json")
            assert file
            self.document = json.load(file)
        # `/issues/comments/{id}` must win over `/issues/{number}/{anything}`.
        templates = sorted(self.document["paths"], key=lambda template: template.count("{"))
        self.patterns = [(path_pattern(template), template) for template in templates]

    def resolve(self, node: Any) -> Any:
        while "$ref" in node:
            names, node = node["$ref"].split("/")[1:], self.document
            for name in names:
                node = node[name]
        return node

    def operation(self, method: str, path: str) -> Any:
        found = (self.document["paths"][it] for pattern, it in self.patterns if pattern.fullmatch(path))
        return next((item[method.lower()] for item in found if method.lower() in item), None)

    def strict(self, node: Any, is_partial: bool) -> Any:
        """As JSON Schema that allows no field beyond those named."""
        node = self.resolve(node)
        kept = ["type", "enum", "maxLength", "maxItems", "minItems"] + ([] if is_partial else ["required"])
        schema = {key: node[key] for key in kept if key in node}
        if "properties" in node:
            fields = {name: self.strict(field, is_partial) for name, field in node["properties"].items()}
            schema |= {"properties": fields, "additionalProperties": False}
        if "items" in node:
            schema["items"] = self.strict(node["items"], is_partial)
        if choices := node.get("oneOf") or node.get("anyOf"):
            schema["anyOf"] = [self.strict(choice, is_partial) for choice in choices]
        return {"anyOf": [schema, {"type": "null"}]} if node.get("nullable") else schema

    def mismatches(self, what: str, value: Any, schema: Any, is_partial: bool = False) -> Iterator[str]:
        validator = jsonschema.Draft7Validator(self.strict(schema, is_partial))
        yield from (f"{what}: {error.message[:300]}" for error in validator.iter_errors(value))

    def problems(self, operation: Any, exchange: Any) -> Iterator[str]:
        headers = exchange["headers"]
        if headers.get("x-github-api-version") != API_VERSION or "user-agent" not in headers:
            yield "the API version or the user agent is missing"
        parameters = {it["name"]: it for it in map(self.resolve, operation.get("parameters", []))}
        for name, text in exchange["query"].items():
            if parameters.get(name, {}).get("in") != "query":
                yield f"there is no parameter `{name}`"
            else:
                schema = self.resolve(parameters[name]["schema"])
                yield from self.mismatches(name, int(text) if schema["type"] == "integer" else text, schema)
        body = operation.get("requestBody", {})
        if exchange["body"] is not None or body.get("required"):
            schema = body["content"][headers["content-type"]]["schema"]
            yield from self.mismatches("request", exchange["body"], schema)
        if exchange["status"] < 300:
            reply = operation["responses"].get(str(exchange["status"]))
            if reply is None:
                yield f"it never answers {exchange['status']}"
            elif exchange["reply"] is not None:
                schema = self.resolve(reply)["content"]["application/json"]["schema"]
                yield from self.mismatches("reply", exchange["reply"], schema, is_partial=True)


def path_pattern(template: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\{[^}]+\}", "[^/]+", template.replace("{path}", ".+")))


def record_exchanges() -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "STEPWATCH_FAKE_FORGE_LOG": folder}
        tests = ["cargo", "test", "--quiet", "--workspace", "--test=forges"]
        subprocess.run(tests, cwd=ROOT, env=environment, check=True)
        return [exchange for file in Path(folder).iterdir() for exchange in json.loads(file.read_bytes())]


def main() -> None:
    description = Description()
    # The description covers REST alone.
    exchanges = [it for it in record_exchanges() if not it["path"].endswith("/graphql")]
    problems, seen = set(), set()
    for exchange in exchanges:
        method, path = exchange["method"], exchange["path"].removeprefix("/api/v3")
        operation = description.operation(method, path)
        if operation is None:
            problems.add(f"{method} {path}: there is no such operation")
            continue
        seen.add(name := operation["operationId"])
        problems.update(f"{name}: {problem}" for problem in description.problems(operation, exchange))
    problems.update(f"{name}: no test calls it" for name in OPERATIONS - seen)
    problems.update(f"{name}: it is not in OPERATIONS" for name in seen - OPERATIONS)
    if problems:
        sys.exit("\n".join(sorted(problems)))
    print(f"{len(exchanges)} exchanges of {len(seen)} operations agree with GitHub's description.")


if __name__ == "__main__":
    main()
