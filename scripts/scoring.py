"""Scores a detector's alerts against marks that people made, or against a simulation's true changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import harmonic_mean, mean, median_high
from typing import Any

# How many points an alert may be off by.
MARK_MARGIN = 5
TRUTH_MARGIN = 2


@dataclass(frozen=True)
class Alert:
    point: int
    rose: bool


Alerts = dict[str, list[Alert]]


def nearest(points: Iterable[int], target: int, margin: int) -> int | None:
    close = [point for point in points if abs(point - target) <= margin]
    return min(close, key=lambda point: (abs(point - target), point), default=None)


def hits(marks: set[int], alerts: set[int]) -> int:
    """How many marks are matched, when an alert can match only one."""
    unused = set(alerts)
    for mark in sorted(marks):
        unused -= {nearest(unused, mark, MARK_MARGIN)}
    return len(alerts - unused)


def consensus(annotators: list[set[int]]) -> set[int]:
    """The changes that more than half of the annotators marked, the best supported taken first."""
    unused = [set(marks) for marks in annotators]
    agreed = set()
    while candidates := sorted(set().union(*unused)):
        ballots = [[nearest(marks, point, MARK_MARGIN) for marks in unused] for point in candidates]
        ballot = min(ballots, key=lambda votes: votes.count(None))
        votes = [vote for vote in ballot if vote is not None]
        if len(votes) <= len(annotators) / 2:
            break
        agreed.add(median_high(votes))
        unused = [marks - {vote} for marks, vote in zip(unused, ballot, strict=True)]
    return agreed


def series_f1(annotators: list[set[int]], alerts: set[int]) -> float:
    """The F1 of van den Burg and Williams (arXiv:2003.06222), in which everyone finds point 0."""
    alerts = alerts | {0}
    precision = hits({0}.union(*annotators), alerts) / len(alerts)
    recall = mean(hits(marks | {0}, alerts) / len(marks | {0}) for marks in annotators)
    return harmonic_mean([precision, recall])


def against_marks(labels: dict[str, dict[str, list[int]]], alerts: Alerts, points: int) -> dict[str, str]:
    """Precision is against any annotator's marks, and recall against those that most agree on."""
    each_f1 = []
    raised = right = wanted = found = 0
    for name, marks_by_annotator in labels.items():
        annotators = [set(marks) for marks in marks_by_annotator.values()]
        alerted = {alert.point for alert in alerts.get(name, [])}
        agreed = consensus(annotators)
        each_f1.append(series_f1(annotators, alerted))
        raised += len(alerted)
        right += hits(set().union(*annotators), alerted)
        wanted += len(agreed)
        found += hits(agreed, alerted)
    precision, recall = right / (raised or 1), found / (wanted or 1)
    return {
        "series F1": f"{mean(each_f1):.3f}",
        "precision": f"{precision:.2f}",
        "recall": f"{recall:.2f}",
        "pooled F1": f"{harmonic_mean([precision, recall]):.3f}",
        "false per 1,000 points": f"{1000 * (raised - right) / points:.2f}",
    }


def against_truth(truth: dict[str, list[Any]], alerts: Alerts, points: int) -> dict[str, str]:
    """An alert is right when it is the first near a true change, and in its direction."""
    found = exact = false = 0
    for name, raised in alerts.items():
        rose_at = {change["index"]: change["ratio"] > 1 for change in truth.get(name, [])}
        for alert in raised:
            true_point = nearest(rose_at, alert.point, TRUTH_MARGIN)
            if true_point is not None and rose_at[true_point] == alert.rose:
                del rose_at[true_point]
                found += 1
                exact += true_point == alert.point
            else:
                false += 1
    true_changes = sum(map(len, truth.values()))
    shares = {"found": found, "at the exact commit": exact} if true_changes else {}
    return {name: f"{count / true_changes:.1%}" for name, count in shares.items()} | {
        "false": str(false),
        "false per 100,000 points": f"{100_000 * false / points:.1f}",
    }
