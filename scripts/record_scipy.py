#!/usr/bin/env python3
"""Records SciPy's answers for the statistics that `stepwatch compare` uses. Needs SciPy."""

import json
from typing import Any

import numpy as np
import scipy
from scipy import stats

from programs import ROOT

RECORD = ROOT / "crates/stepwatch-stats/tests/scipy.json"
RANDOM = np.random.default_rng(1)


def draw(count: int, center: float, spread: float) -> list[float]:
    """Gaussian, without the outliers that a comparison would set aside as spikes."""
    deviations = stats.truncnorm.rvs(-2, 2, size=count, random_state=RANDOM)
    return [round(float(center + spread * deviation), 7) for deviation in deviations]


def t_test(base: list[float], diff: list[float], equal_var: bool) -> dict[str, Any]:
    test = stats.ttest_ind(diff, base, equal_var=equal_var)
    shift = float(np.mean(diff) - np.mean(base))
    return {
        "base": base,
        "diff": diff,
        "shift": shift,
        "error": shift / test.statistic,
        "freedom": float(test.df),
        "p_value": test.pvalue,
        "interval": list(test.confidence_interval()),
    }


def within_modes(base: list[list[float]], diff: list[list[float]]) -> dict[str, Any]:
    """Least squares with a level for each of two modes, and one shift."""
    rows = [
        ([mode == 0, mode == 1, side], value)
        for side, modes in enumerate([base, diff])
        for mode, values in enumerate(modes)
        for value in values
    ]
    design = np.array([terms for terms, _ in rows], dtype=float)
    fitted, squares, *_ = scipy.linalg.lstsq(design, [value for _, value in rows])
    freedom = len(rows) - 3
    error = float(np.sqrt(squares / freedom * scipy.linalg.inv(design.T @ design)[2, 2]))
    return {
        "base": base[0] + base[1],
        "diff": diff[0] + diff[1],
        "shift": fitted[2],
        "error": error,
        "freedom": freedom,
        "p_value": 2 * stats.t.sf(abs(fitted[2]) / error, freedom),
        "interval": list(stats.t.interval(0.95, freedom, fitted[2], error)),
    }


def trimmed(values: list[float]) -> dict[str, Any]:
    return {"values": values, "mean": stats.trim_mean(values, 0.2)}


def main() -> None:
    tables = [
        [[9, 1], [1, 9]],
        [[7, 3], [3, 7]],
        [[5, 5], [5, 5]],
        [[0, 4], [12, 3]],
        [[310, 190], [240, 260]],
    ]
    record = {
        "shifts": [
            t_test(draw(10, 0, 0.02), draw(10, 0.01, 0.02), True),
            t_test(draw(10, 0, 0.02), draw(10, 0.095, 0.02), True),
            t_test(draw(4, 0, 0.03), draw(4, -0.05, 0.03), True),
            t_test(draw(6, 0, 0.01), draw(30, 0.03, 0.02), True),
            t_test(draw(8, 0, 0.03), draw(24, 0.02, 0.02), False),
            within_modes([draw(7, 0, 0.02), draw(3, 0.4, 0.02)], [draw(5, 0.1, 0.02), draw(5, 0.5, 0.02)]),
            within_modes([draw(4, 0, 0.01), draw(8, 0.8, 0.01)], [draw(9, 0, 0.01), draw(3, 0.8, 0.01)]),
        ],
        "fisher": [{"table": table, "p_value": stats.fisher_exact(table).pvalue} for table in tables],
        "trimmed": [trimmed(draw(count, 1, 0.3)) for count in [2, 5, 10, 23]],
    }
    cases = [
        f'  "{name}": [\n' + ",\n".join(f"    {json.dumps(case)}" for case in cases) + "\n  ]"
        for name, cases in record.items()
    ]
    RECORD.write_text(f'{{\n  "scipy": "{scipy.__version__}",\n' + ",\n".join(cases) + "\n}\n")


if __name__ == "__main__":
    main()
