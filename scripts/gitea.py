#!/usr/bin/env python3
"""A real Gitea on 127.0.0.1, from conda-forge, for as long as a check needs it.

    scripts/gitea.py cargo test --workspace --test forges -- --ignored

runs a command with GITEA_API and GITEA_{BOT,MAINTAINER,STRANGER}_TOKEN set. Other scripts use
`with running_gitea() as gitea`. STEPWATCH_GITEA names a Gitea program to use in place of installing one.
"""

import base64
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conda import conda_program
from ports import reserved_port
from serving import OPENER

VERSION = "1.25.5"
# The bot owns each repository, the maintainer may push to it, and the stranger may only read it.
BOT, MAINTAINER, STRANGER = USERS = ("bot", "maintainer", "stranger")
START_SECONDS = 600
CONFIGURATION = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_TIMEOUT = 60000
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


@dataclass(frozen=True)
class Gitea:
    url: str
    passwords: dict[str, str]
    tokens: dict[str, str]

    @property
    def api(self) -> str:
        return f"{self.url}/api/v1"

    def call(self, method: str, path: str, body: object = None, user: str = BOT) -> Any:
        """The reply's JSON, or None if it is empty. The path starts after /api/v1."""
        headers = {"Authorization": f"token {self.tokens[user]}", "Content-Type": "application/json"}
        content = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.api + path, content, headers, method=method)
        try:
            with OPENER.open(request, timeout=120) as reply:
                return json.loads(reply.read() or "null")
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"{method} {path}: {error.code} {error.read().decode()}") from None

    def create_repository(self, name: str) -> str:
        """A public one, with a first commit on `main`. Gives `OWNER/NAME`."""
        self.call("POST", "/user/repos", {"name": name, "auto_init": True})
        self.call("PUT", f"/repos/{BOT}/{name}/collaborators/{MAINTAINER}", {"permission": "write"})
        return f"{BOT}/{name}"

    def create_token(self, user: str, scopes: list[str]) -> str:
        # Only a password may ask for a token.
        login = base64.b64encode(f"{user}:{self.passwords[user]}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        body = json.dumps({"name": secrets.token_hex(8), "scopes": scopes}).encode()
        request = urllib.request.Request(f"{self.api}/users/{user}/tokens", body, headers)
        with OPENER.open(request, timeout=120) as reply:
            return str(json.load(reply)["sha1"])

    def git_header(self, user: str) -> str:
        """What a runner's checkout sets as git's `http.extraheader`."""
        login = base64.b64encode(f"x-access-token:{self.tokens[user]}".encode()).decode()
        return f"AUTHORIZATION: basic {login}"

    def settings(self, repository: str) -> str:
        """A `[forge]` table that leads here."""
        return f'[forge]\nkind = "gitea"\napi = "{self.api}"\nrepository = "{repository}"\n'


def install() -> Path:
    if given := os.environ.get("STEPWATCH_GITEA"):
        return Path(given).resolve()
    otherwise = "set STEPWATCH_GITEA to a Gitea program"
    return conda_program(f"gitea-{VERSION}", "bin/gitea", [f"gitea={VERSION}"], otherwise)


def wait_until_healthy(url: str, server: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            OPENER.open(f"{url}/api/healthz", timeout=10).close()
            return
        except OSError:
            time.sleep(0.2)
    sys.exit(f"Gitea did not start:\n{log.read_text()}")


@contextmanager
def running_gitea() -> Iterator[Gitea]:
    """It has the three USERS and no repository. All of its data goes when it stops."""
    program, port = install(), reserved_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        configuration = Path(home, "custom/conf/app.ini")
        configuration.parent.mkdir(parents=True)
        configuration.write_text(CONFIGURATION.format(port=port))
        path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
        environment = {"PATH": path, "HOME": home, "GITEA_WORK_DIR": home}

        def administer(*arguments: str) -> str:
            done = subprocess.run([program, *arguments], env=environment, capture_output=True, text=True)
            if done.returncode != 0:
                sys.exit(f"gitea {arguments[0]} failed:\n{done.stdout}{done.stderr}")
            return done.stdout

        administer("migrate")
        gitea = Gitea(f"http://127.0.0.1:{port}", {user: secrets.token_hex() for user in USERS}, {})
        for user, password in gitea.passwords.items():
            name, email = f"--username={user}", f"--email={user}@example.invalid"
            login = [f"--password={password}", "--must-change-password=false"]
            administer("admin", "user", "create", name, email, *login)
            scopes = "--scopes=write:issue,write:repository,write:user"
            printed = administer("admin", "user", "generate-access-token", name, scopes, "--raw")
            # Lines of its log may come before the token, or after it.
            if not (token := re.search(r"\b[0-9a-f]{40}\b", printed)):
                sys.exit(f"Gitea printed no token:\n{printed}")
            gitea.tokens[user] = token[0]

        log = Path(home, "web.log")
        with log.open("wb") as output:
            server = subprocess.Popen([program, "web"], env=environment, stdout=output, stderr=output)
        try:
            wait_until_healthy(gitea.url, server, log)
            yield gitea
        finally:
            server.kill()
            server.wait()


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    with running_gitea() as gitea:
        tokens = {f"GITEA_{user.upper()}_TOKEN": token for user, token in gitea.tokens.items()}
        return subprocess.run(sys.argv[1:], env={**os.environ, **tokens, "GITEA_API": gitea.api}).returncode


if __name__ == "__main__":
    sys.exit(main())
