"""A store with a simulated lab's history, and further runs of the same series to upload."""

import json
import random
import shutil
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from programs import Programs

# How many different runs each config has. Uploads draw among them.
VARIANTS = 32
# `stepwatch-sim steps` makes no change before this share of a series, nor within so many of its last points.
STEADY_SHARE = 0.15
STEADY_END = 5


@dataclass(frozen=True)
class Run:
    commit: str
    time: str
    config: int
    variant: int

    @property
    def queue(self) -> str:
        return f"q{self.config}"


class Lab:
    """Every config has the same benchmarks, and every series has at least one true change."""

    def __init__(self, folder: Path) -> None:
        manifest = json.loads((folder / "lab.json").read_text())
        self.store = folder / "history.db"
        self.size: list[int] = manifest["size"]
        self.benchmarks: list[str] = manifest["benchmarks"]
        self.commits: list[str] = manifest["commits"]
        self.import_seconds: float = manifest["import_seconds"]
        self.analysis_seconds: float = manifest["analysis_seconds"]
        # By config, by variant, by benchmark.
        self.values: list[list[list[float]]] = manifest["values"]
        self.configs = len(self.values)
        self.series = self.configs * len(self.benchmarks)
        self._end = datetime.fromisoformat(manifest["last_time"]).astimezone(UTC)
        self._measurements = [[self._written(values) for values in config] for config in self.values]

    @classmethod
    def prepared(cls, programs: Programs, folder: Path, series: int, points: int, configs: int) -> "Lab":
        """What the folder has already, if it has a lab."""
        if not (folder / "lab.json").exists():
            if (folder / "history.db").exists():
                sys.exit(f"{folder} has a store that was not prepared to the end; give an empty folder.")
            folder.mkdir(parents=True, exist_ok=True)
            prepare(programs, folder, series, points, configs)
        lab = cls(folder)
        if lab.size != [series, points, configs]:
            sys.exit(f"{folder} has other numbers of series, points and configs: {lab.size}")
        # What another build has cached does not count for this one.
        programs.time("analyze", f"--db={lab.store}")
        return lab

    def run(self, number: int) -> Run:
        """The runs that follow the history: each config's of one commit, then those of the next."""
        commit, config = divmod(number, self.configs)
        moment = self._end + timedelta(minutes=commit + 1)
        return Run(f"new-{commit:06}", moment.isoformat(), config, random.Random(number).randrange(VARIANTS))

    def body(self, run: Run) -> bytes:
        commit = json.dumps({"name": run.commit, "time": run.time})
        head = f'{{"commits":[{commit}],"runs":[{{"commit":"{run.commit}","config":{{"queue":"{run.queue}"}},'
        return b"".join([head.encode(), self._measurements[run.config][run.variant], b"}]}"])

    def table(self, run: Run) -> str:
        rows = zip(self.benchmarks, self.values[run.config][run.variant], strict=True)
        return "benchmark,value\n" + "".join(f"{name},{value}\n" for name, value in rows)

    def _written(self, values: list[float]) -> bytes:
        pairs = zip(self.benchmarks, values, strict=True)
        items = ",".join(f'{{"benchmark":"{name}","samples":[{value}]}}' for name, value in pairs)
        return f'"measurements":[{items}]'.encode()


def tracks(history: Path, points: int) -> Iterator[list[str]]:
    """The rows of each series in turn: benchmark, commit, time and value."""
    with history.open() as file:
        next(file)
        while rows := list(islice(file, points)):
            yield rows


def continued(rows: list[str]) -> list[float]:
    """Further values: the series' early noise, at its last level."""
    early, last = (
        [float(row.rpartition(",")[2]) for row in part]
        for part in (rows[: int(len(rows) * STEADY_SHARE)][:VARIANTS], rows[-STEADY_END:])
    )
    ratio = statistics.median(last) / statistics.median(early)
    return [float(f"{early[at % len(early)] * ratio:.6g}") for at in range(VARIANTS)]


def prepare(programs: Programs, folder: Path, series: int, points: int, configs: int) -> None:
    """One config's table is on the disk at a time."""
    store = f"--db={folder / 'history.db'}"
    import_seconds, values = 0.0, []
    for config in range(configs):
        history = programs.simulate("steps", series // configs, points, seed=config + 1) / "history.csv"
        import_seconds += programs.time("ingest", history, f"--config=queue=q{config}", store).wall_seconds
        further = {rows[0].partition(",")[0]: continued(rows) for rows in tracks(history, points)}
        values.append(list(zip(*further.values(), strict=True)))
        commits = [row.split(",")[1:3] for row in next(tracks(history, points))]
        shutil.rmtree(history.parent)
    manifest = {
        "size": [series, points, configs],
        "benchmarks": list(further),
        "commits": [name for name, _ in commits],
        "last_time": commits[-1][1].replace("Z", "+00:00"),
        "import_seconds": import_seconds,
        "analysis_seconds": programs.time("analyze", store).wall_seconds,
        "values": values,
    }
    (folder / "lab.json").write_text(json.dumps(manifest))
