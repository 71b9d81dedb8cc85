"""Runs one peer on a history table, inside the peers' environment: run_peer.py PEER HISTORY.csv

Prints as JSON the first point after each change, and the seconds that reading and detection took.
Starting Python and importing the peer are not counted.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

from histories import values_by_benchmark

Detector = Callable[[list[float]], list[int]]


def asv() -> Detector:
    from asv.step_detect import detect_steps

    return lambda values: [start for start, *_ in detect_steps(values)[1:]]


def otava() -> Detector:
    from otava.analysis import compute_change_points

    return lambda values: [
        it.index for it in compute_change_points(values, window_len=50, max_pvalue=0.001)[0]
    ]


def pelt() -> Detector:
    import numpy
    from ruptures import KernelCPD

    def detect(values: list[float]) -> list[int]:
        signal = numpy.array(values)
        standardised = (signal - signal.mean()) / (signal.std() or 1)
        # With a linear kernel this is PELT under squared loss, in C: ruptures' fastest exact search.
        search = KernelCPD(kernel="linear").fit(standardised)
        return list(search.predict(pen=3 * math.log(len(values)))[:-1])

    return detect


def main(peer: str, history: str) -> None:
    detect = {"asv": asv, "otava": otava, "pelt": pelt}[peer]()
    wall, cpu = time.perf_counter(), time.process_time()
    series = values_by_benchmark(Path(history))
    changes = {name: sorted(map(int, detect(values))) for name, values in series.items()}
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    json.dump({"changes": changes, "wall_seconds": wall, "cpu_seconds": cpu}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
