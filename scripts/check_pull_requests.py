#!/usr/bin/env python3
"""Posts the results of `compare` and `versus` on a real Gitea, and reads them as Chromium shows them."""

import argparse
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checks import expect
from chromium import open_page
from gitea import BOT, STRANGER, Gitea, running_gitea

MARKER = "<!-- stepwatch:pull-request -->"
# What the bot's comments show on the page. Anything that acts on the forge renders as one of `active`.
RENDERED = """[...document.querySelectorAll('.comment-body .render-content')]
    .filter(body => body.querySelector('h2'))
    .map(body => ({
        text: body.textContent,
        columns: [...new Set([...body.querySelectorAll('tr')].map(row => row.cells.length))],
        active: [...body.querySelectorAll('a:not(.anchor), img, script, input, .emoji')]
            .map(it => it.outerHTML),
    }))"""


@dataclass
class Scene:
    """A repository with pull request 1, and a folder in which `new.csv` is slower than `old.csv`."""

    binary: Path
    folder: Path
    gitea: Gitea
    repository: str

    def prepare(self) -> str:
        """Gives the head."""
        (self.folder / "stepwatch.toml").write_text(self.gitea.settings(self.repository))
        for file, parse, scan in [("old.csv", 1000, 900), ("new.csv", 1200, 700)]:
            levels = {"parse/large": parse, "scan": scan, "render": 500}
            rows = [f"{name},{level + at % 5},ns\n" for name, level in levels.items() for at in range(20)]
            (self.folder / file).write_text("benchmark,value,unit\n" + "".join(rows))
        head = self.push("first", {"new_branch": "change"})
        self.call("POST", "/pulls", {"base": "main", "head": "change", "title": "Rework the parser"})
        return head

    def call(self, method: str, path: str, body: object = None, user: str = BOT) -> Any:
        return self.gitea.call(method, f"/repos/{self.repository}{path}", body, user)

    def push(self, file: str, branch: dict[str, str]) -> str:
        return str(self.call("POST", f"/contents/{file}", {"content": "eAo=", **branch})["commit"]["sha"])

    def stepwatch(self, arguments: str, token: str | None = None) -> int:
        environment = {
            "PATH": os.environ["PATH"],
            "STEPWATCH_FORGE_TOKEN": token or self.gitea.tokens[BOT],
            "GITHUB_STEP_SUMMARY": "summary.md",
        }
        command = [str(self.binary), *arguments.split()]
        return subprocess.run(command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL).returncode

    def comments(self) -> list[str]:
        return [it["body"] for it in self.call("GET", "/issues/1/comments") if it["user"]["login"] == BOT]

    def statuses(self, head: str) -> dict[str, str]:
        statuses = self.call("GET", f"/commits/{head}/status")["statuses"] or []
        return {it["context"]: it["status"] for it in statuses}


def check_own_job(scene: Scene, head: str) -> None:
    scene.call("POST", "/issues/1/comments", {"body": f"{MARKER}\nA pasted marker"}, STRANGER)
    options = f"--pr 1 --head {head} --fail-on-regression"
    scene.stepwatch(f"compare old.csv new.csv {options} --dry-run")
    expect("a dry run changes nothing", (scene.comments(), scene.statuses(head)), ([], {}))

    with ThreadPoolExecutor() as pool:
        codes = list(pool.map(scene.stepwatch, [f"compare old.csv old.csv {options}"] * 4))
    expect("four jobs at once leave one comment", (codes, len(scene.comments())), ([0] * 4, 1))
    expect("the status passes", scene.statuses(head), {"stepwatch": "success"})

    expect("a regression fails the job", scene.stepwatch(f"compare old.csv new.csv {options}"), 1)
    expect("the comment is updated", ["**1 regression**" in it for it in scene.comments()], [True])
    expect("the status fails", scene.statuses(head), {"stepwatch": "failure"})


def check_fork(scene: Scene, head: str) -> None:
    compare = f"compare old.csv new.csv --pr 1 --head {head} --gate fork --fail-on-regression"
    code = scene.stepwatch(
        compare, scene.gitea.create_token(BOT, ["read:issue", "read:repository", "read:user"])
    )
    expect("a read-only job keeps its exit code and posts nothing", (code, len(scene.comments())), (1, 1))
    expect("it leaves a summary", "Benchmarks: `fork`" in (scene.folder / "summary.md").read_text(), True)

    file = scene.folder / "stepwatch-result-fork.json"
    result = json.loads(file.read_text())
    text = f"@maintainer #1 {head} a\\|b ``` :tada:\n- [ ] [x]({scene.gitea.url}) <img src=x> </details>"
    result["comparisons"][0] |= {"benchmark": text, "metric": text, "unit": text}
    result["notes"] = [text]
    file.write_text(json.dumps(result))
    expect("a trusted job posts the file", scene.stepwatch(f"post {file.name} --pr 1"), 0)
    expect("the gates stay apart", (len(scene.comments()), len(scene.statuses(head))), (2, 2))
    expect(
        "a file of another commit is refused", scene.stepwatch(f"post {file.name} --pr 1 --head 1234567"), 2
    )


def check_code(scene: Scene, head: str) -> None:
    """`versus` on real builds, posted from a file into which a fork has put its own text."""
    source = "int limit(int n) { return n > 9 ? 9 : n; }\nint main(int n, char **v) { return limit(n); }\n"
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "--quiet"], cwd=scene.folder, check=True)
    for text in [source, source.replace("9 : n", "9 : n * n")]:
        (scene.folder / "app.c").write_text(text)
        for arguments in [["add", "app.c"], ["commit", "--quiet", "--message=Change"]]:
            subprocess.run([*git, *arguments], cwd=scene.folder, check=True)
    with (scene.folder / "stepwatch.toml").open("a") as settings:
        settings.write("\n[lab]\nbuild = 'cc -v -O1 app.c -o app'\nwork_dir = 'builds'\n")
    versus = "versus HEAD~1 HEAD --code app --gate code --save code.json --fail-on-regression"
    expect("code that grew fails the job", scene.stepwatch(versus), 1)

    file = scene.folder / "code.json"
    result = json.loads(file.read_text()) | {"head": head}
    text = "@maintainer #1 ```\n```\n</details> <img src=x> :tada:"
    code = result["code"][0]
    code["diffs"].append(code["diffs"][0] | {"name": text, "lines": [text, "```"]})
    code |= {"notes": [text], "text_only_files": [{"file": text, "lines": 2}]}
    result["artifacts"].append({"name": text, "bytes": 1})
    file.write_text(json.dumps(result))
    expect("the code's report is posted", scene.stepwatch("post code.json --pr 1"), 0)
    expect("its status fails", scene.statuses(head)["stepwatch/code"], "failure")


def check_page(scene: Scene, screenshot: Path | None) -> None:
    with open_page(scene.folder / "profile") as page:
        page.open(f"{scene.gitea.url}/{scene.repository}/pulls/1")
        rendered = page.evaluate(RENDERED)
        if screenshot:
            page.evaluate(
                "document.querySelectorAll('.render-content details').forEach(it => it.open = true)"
            )
            page.screenshot(screenshot)
    expect("the benchmarks show whole tables", [it["columns"] for it in rendered], [[6], [6], []])
    parts = ["Built the base in", "Total bytes of delta", "imul", "build-head.log"]
    expect("the code's report shows", [it for it in parts if it not in rendered[2]["text"]], [])
    expect("no marker shows", any("stepwatch:" in it["text"] for it in rendered), False)
    expect("the file's text shows", "@maintainer" in rendered[1]["text"], True)
    expect("none of it is a link, a mention or an image", [it["active"] for it in rendered], [[], [], []])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the stepwatch program")
    parser.add_argument("--screenshot", type=Path, metavar="FILE", help="save the page as a PNG")
    arguments = parser.parse_args()
    with running_gitea() as gitea, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scene = Scene(arguments.binary.resolve(), Path(folder), gitea, gitea.create_repository("widget"))
        head = scene.prepare()
        check_own_job(scene, head)
        check_fork(scene, head)
        check_code(scene, head)
        check_page(scene, arguments.screenshot)


if __name__ == "__main__":
    main()
