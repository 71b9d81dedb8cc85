#!/usr/bin/env python3
"""Bounds how often any gate can catch a 10% slowdown, if it must be safe for every shape of noise.

Such a test is a permutation test, and the most powerful one ranks the ways of dealing the samples to
the sides by their likelihood ratio (Lehmann and Stein 1949). Here it is told the true shape, level,
noise and slowdown, which no gate is. Needs only the standard library.
"""

import argparse
import math
import random
from bisect import bisect_left
from collections.abc import Callable

from programs import positive, print_table

SAMPLES = 10
NOISE = 0.02
SHIFT = math.log(1.1)
FALSE_ALARM_RATE = 0.01
# The benchmarks that share that risk: a whole table, its fifth of one shape, and the few likeliest mimics.
TABLE_SIZES = [200, 40, 10, 4]
# Stands in for a continuous spread of spikes.
SPIKE_QUANTILES = [(at + 0.5) / 400 for at in range(400)]

# The logarithm of each factor that a sample may be slower by, with its chance.
Shape = list[tuple[float, float]]

RANDOM = random.Random(1)


def two_modes(least_gap: float, most_gap: float) -> Shape:
    gap = math.exp(RANDOM.uniform(math.log(least_gap), math.log(most_gap)))
    share = RANDOM.uniform(0.2, 0.5)
    return [(0, 1 - share), (math.log1p(gap), share)]


def often_spiky() -> Shape:
    spikes = [math.log1p(-0.5 * math.log1p(-quantile)) for quantile in SPIKE_QUANTILES]
    return [(0, 0.8), *((spike, 0.2 / len(spikes)) for spike in spikes)]


def log_density(shape: Shape, value: float) -> float:
    logs = [math.log(chance) - ((value - center) / NOISE) ** 2 / 2 for center, chance in shape]
    most = max(logs)
    return most + math.log(sum(math.exp(it - most) for it in logs))


def sums_by_count(scores: list[float]) -> list[list[float]]:
    """The sums of all subsets, ascending, by the size of the subset."""
    subsets = [(0, 0.0)]
    for score in scores:
        subsets += [(count + 1, total + score) for count, total in subsets]
    return [sorted(total for count, total in subsets if count == size) for size in range(len(scores) + 1)]


def best_p_value(shape: Shape) -> float:
    """Of one simulated slowdown, one-sided."""

    def scores(level: float) -> list[float]:
        centers = RANDOM.choices([it for it, _ in shape], [it for _, it in shape], k=SAMPLES)
        values = [RANDOM.gauss(level + center, NOISE) for center in centers]
        return [log_density(shape, value - SHIFT) - log_density(shape, value) for value in values]

    base, diff = sums_by_count(scores(0)), sums_by_count(scores(SHIFT))
    observed = diff[SAMPLES][0] - 1e-9
    as_high = sum(
        len(kept) - bisect_left(kept, observed - total)
        for taken, kept in zip(base, reversed(diff), strict=True)
        for total in taken
    )
    return as_high / math.comb(2 * SAMPLES, SAMPLES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=positive, default=1000)
    trials = parser.parse_args().trials
    shapes: dict[str, Callable[[], Shape]] = {
        "modes 8-18% apart": lambda: two_modes(0.08, 0.18),
        "modes 10% apart": lambda: two_modes(0.1, 0.1),
        "often spiky": often_spiky,
    }
    rows = [{"benchmarks that share the risk": str(size)} for size in TABLE_SIZES]
    for name, shape in shapes.items():
        p_values = [best_p_value(shape()) for _ in range(trials)]
        for row, size in zip(rows, TABLE_SIZES, strict=True):
            row[name] = f"{sum(it <= FALSE_ALARM_RATE / size for it in p_values) / trials:.1%}"
    print_table(f"The most that can be caught, from {SAMPLES} samples a side", rows)


if __name__ == "__main__":
    main()
