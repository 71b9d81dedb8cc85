"""Runs the shell steps of action.yml, a workflow or a GitLab job, as a runner that keeps nothing would."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from programs import ROOT

EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}")
COMPARISON = re.compile(r"(\S+) (==|!=) (\S+)")


def load(path: Path) -> Any:
    return yaml.safe_load(path.read_text())


def look_up(term: str, context: dict[str, Any]) -> str:
    """A quoted text, or a path such as `inputs.results`."""
    if term.startswith("'"):
        return term.strip("'")
    value: Any = context[term.split(".")[0]]
    for name in term.split(".")[1:]:
        value = value.get(name, {})
    return "" if value == {} else str(value)


def expand(text: object, context: dict[str, Any]) -> str:
    return EXPRESSION.sub(lambda found: look_up(found[1], context), str(text))


def holds(condition: str, context: dict[str, Any], has_failed: bool) -> bool:
    """Knows only what action.yml needs: comparisons and `always()`, joined by `&&`."""
    terms = condition.split(" && ") if condition else []
    if has_failed and "always()" not in terms:
        return False
    for term in (term for term in terms if term != "always()"):
        found = COMPARISON.fullmatch(term)
        if found is None:
            raise ValueError(f"cannot evaluate `{term}`")
        if (look_up(found[1], context) == look_up(found[3], context)) != (found[2] == "=="):
            return False
    return True


@dataclass
class Runner:
    """One job's machine. It sees nothing of the developer's git or CI settings."""

    home: Path
    tools: Path
    log: str = ""
    variables: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.workspace.mkdir(parents=True)
        (self.home / "temp").mkdir()
        path = f"{self.tools}{os.pathsep}{os.environ['PATH']}"
        self.variables = {"PATH": path, "HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1", **self.variables}

    @property
    def workspace(self) -> Path:
        return self.home / "workspace"

    def attempt(self, *command: str, folder: str = ".", variables: dict[str, str] | None = None) -> bool:
        done = subprocess.run(
            command,
            cwd=self.workspace / folder,
            env={**self.variables, **(variables or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += done.stdout
        return done.returncode == 0

    def run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.workspace, env=self.variables, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(command[:2])} failed:\n{done.stderr}")
        return done.stdout.strip()

    def check_out(self, url: str, commit: str, branch: str | None, header: str | None = None) -> None:
        """A shallow clone, made as both forges' runners make theirs."""
        self.run("git", "init", "--quiet")
        self.run("git", "remote", "add", "origin", url)
        if header:
            self.run("git", "config", f"http.{url}.extraheader", header)
        self.run("git", "fetch", "--depth=1", "origin", f"+{commit}:refs/remotes/origin/{branch or 'job'}")
        self.run("git", "checkout", *(["-B", branch] if branch else ["--detach"]), commit)

    def run_action(self, github: dict[str, Any], inputs: dict[str, str], artifacts: Path) -> bool:
        """`github` is the context of that name, and `artifacts` stands in for GitHub's storage."""
        action = load(ROOT / "action.yml")
        defaults = {name: expand(it["default"], {"github": github}) for name, it in action["inputs"].items()}
        return self.run_steps(action["runs"]["steps"], github, defaults | inputs, artifacts)

    def run_workflow(self, workflow: Any, github: dict[str, Any], artifacts: Path) -> bool:
        """Runs its only job, after `check_out`."""
        [job] = workflow["jobs"].values()
        self.variables |= {name: str(value) for name, value in workflow.get("env", {}).items()}
        steps = [it for it in job["steps"] if not it.get("uses", "").startswith("actions/checkout@")]
        return self.run_steps(steps, github, {}, artifacts)

    def run_steps(self, steps: Any, github: dict[str, Any], inputs: dict[str, str], artifacts: Path) -> bool:
        context: dict[str, Any] = {"github": github, "inputs": inputs, "steps": {}}
        context["runner"] = {"temp": self.home / "temp"}
        event, outputs, paths = self.home / "event.json", self.home / "outputs", self.home / "paths"
        event.write_text(json.dumps(github["event"]))
        self.variables |= {
            **{f"GITHUB_{name.upper()}": it for name, it in github.items() if name not in ("event", "token")},
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_EVENT_PATH": str(event),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_PATH": str(paths),
            "GITHUB_STEP_SUMMARY": str(self.home / "summary.md"),
            "RUNNER_TEMP": str(self.home / "temp"),
        }
        has_failed = False
        for step in steps:
            if not holds(step.get("if", ""), context, has_failed):
                continue
            self.log += f"--- {step.get('name', 'a step')}\n"
            if "uses" in step:
                options = {name: expand(value, context) for name, value in step["with"].items()}
                if step["uses"] == "./":
                    has_failed |= not self.run_action(github, options, artifacts)
                else:
                    imitate(step["uses"].split("@")[0], options, artifacts)
                continue
            outputs.write_text("")
            paths.write_text("")
            has_failed |= not self.attempt(
                *("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]),
                folder=expand(step.get("working-directory", "."), context),
                variables={name: expand(value, context) for name, value in step.get("env", {}).items()},
            )
            given = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
            context["steps"][step.get("id")] = {"outputs": given}
            for folder in paths.read_text().splitlines():
                self.variables["PATH"] = f"{folder}{os.pathsep}{self.variables['PATH']}"
        return not has_failed

    def run_gitlab_job(self, name: str) -> bool:
        self.variables |= {"GITLAB_CI": "true", "CI_PROJECT_DIR": str(self.workspace)}
        return self.attempt("bash", "-eo", "pipefail", "-c", gitlab_script(name))


def imitate(action: str, options: dict[str, str], artifacts: Path) -> None:
    if action == "actions/upload-artifact":
        (artifacts / options["name"]).mkdir(parents=True)
        shutil.copy(options["path"], artifacts / options["name"])
    elif action == "actions/download-artifact":
        for artifact in artifacts.glob(options["pattern"]):
            shutil.copytree(artifact, Path(options["path"], artifact.name))
    else:
        raise ValueError(f"cannot imitate {action}")


def gitlab_script(name: str) -> str:
    jobs = load(ROOT / "examples/ci/gitlab-ci.yml")
    job = jobs[jobs[name]["extends"]] | jobs[name]
    return "\n".join([*job["before_script"], *job["script"]]) + "\n"
