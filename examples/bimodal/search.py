"""Searches a log for recent errors. The same input takes one of two times, and nothing here is random."""

import json
import os
import re
import time

BATCHES = 60
LINES = 120
FAILURE = re.compile(r"(\w+ )+(refused|reset|timed out)")
pattern_matches = 0


def is_recent(day: int, text: str) -> bool:
    return day >= 360


def is_failure(day: int, text: str) -> bool:
    global pattern_matches
    pattern_matches += 1
    return FAILURE.search(text) is not None


FILTERS = {"recent": is_recent, "failure": is_failure}


def load(batch: int) -> list[tuple[int, str]]:
    endings = ["accepted", "closed", "refused", "served"]
    numbers = range(batch * LINES, (batch + 1) * LINES)
    source = "gateway listener reports that the upstream connection which was opened for the client"
    return [(n * 7 % 365, f"worker {n % 16} of the {source} {n} was {endings[n % 4]}") for n in numbers]


def main() -> None:
    events: list[dict[str, object]] = []
    log = []
    for batch in range(BATCHES):
        log.append(load(batch))
        events.append({"event": "load", "time_ns": time.perf_counter_ns()})

    wanted = {"recent", "failure"}
    filters = [FILTERS[name] for name in wanted]
    for lines in log:
        before = pattern_matches
        found = sum(all(keep(*line) for keep in filters) for line in lines)
        counters = {"found": found, "pattern_matches": pattern_matches - before}
        events.append({"event": "search", "time_ns": time.perf_counter_ns(), **counters})

    if path := os.environ.get("STEPWATCH_EVENTS"):
        with open(path, "a", encoding="utf-8") as stream:
            stream.writelines(json.dumps(event) + "\n" for event in events)


main()
