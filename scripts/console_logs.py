"""Generates what harnesses print to a console, for `measure_readers.py`."""

import json
from collections.abc import Callable
from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "crates/stepwatch-formats/tests/console/fixtures"


def each(template: str, header: str = "") -> Callable[[int], str]:
    """A log with the template once for each benchmark, whose number takes the place of `@`."""
    return lambda count: header + "".join(template.replace("@", f"{n:06}") for n in range(count))


def repeated(fixture: str, *names: str) -> Callable[[int], str]:
    """A log of many runs of a test fixture, with these names numbered."""
    text = (FIXTURES / fixture).read_text(encoding="utf-8")
    for name in names:
        text = text.replace(name, f"{name}@")
    return each(text)


GO_HEADER = "goos: linux\ngoarch: amd64\npkg: example.com/codec\ncpu: AMD EPYC\n"
GO_RESULT = "BenchmarkEncode/size=@-8   \t   90753\t       337.5 ns/op\t      64 B/op\t       1 allocs/op\n"
GO_EVENT = {"Time": "2026-03-01T10:20:30.123456789Z", "Action": "output", "Package": "example.com/codec"}
TIMESTAMP = "2026-03-01T10:20:30.1234567Z "

CRITERION = """\
Benchmarking encode/@
Benchmarking encode/@: Warming up for 3.0000 s
Benchmarking encode/@: Collecting 100 samples in estimated 5.0001 s (5.0M iterations)
Benchmarking encode/@: Analyzing
encode/@           time:   [72.203 ns 72.438 ns 72.636 ns]
                        change: [-2.0565% -0.2521% +1.6377%] (p = 0.79 > 0.05)
                        No change in performance detected.
"""

DIVAN_HEADER = "maps       fastest       │ slowest       │ median        │ mean          │ samples │ iters\n"
DIVAN_ROW = "├─ @  90.12 ns      │ 1.204 µs      │ 100.3 ns      │ 120.9 ns      │ 100     │ 3200\n"

IAI_COUNTS = {
    "Instructions": "Ir",
    "L1 Hits": "L1hits",
    "LL Hits": "LLhits",
    "RAM Hits": "RamHits",
    "Total read+write": "TotalRW",
    "Estimated Cycles": "EstimatedCycles",
}
IAI_ROWS = [f"  {label + ':':30}{8109:12}|{7002:<20} (+15.8098%) [+1.15810x]\n" for label in IAI_COUNTS]


def iai_summary() -> str:
    count = {"change": {"diff_pct": "15.8098", "factor": "1.1581"}, "values": {"new": 8109, "old": 7002}}
    counts = {"metrics": dict.fromkeys(IAI_COUNTS.values(), count)}
    profile = {"tool": "Callgrind", "data": {"parts": [counts], "total": counts}}
    summary = {"kind": "LibraryBenchmark", "module_path": "counts::sums::add", "id": "size_@"}
    return json.dumps(summary | {"profiles": [profile]}, separators=(",", ":")) + "\n"


JMH_RUN = "".join(
    [
        "# JMH version: 1.37\n# Threads: 1 thread, will synchronize iterations\n",
        "# Benchmark mode: Average time, time/op\n# Benchmark: demo.Maps.get\n# Parameters: (size = @)\n",
        *(
            f"\n# Run progress: 25.00% complete, ETA 00:00:07\n# Fork: {fork} of 5\n"
            + "# Warmup Iteration   1: 392.344 ns/op\n" * 5
            + "Iteration   1: 262.433 ns/op\n" * 5
            for fork in range(1, 6)
        ),
        '\nResult "demo.Maps.get":\n  262.433 ±(99.9%) 1.934 ns/op [Average]\n\n',
    ]
)
JMH_HEADER = "Benchmark      (size)  Mode  Cnt     Score     Error  Units\n"
JMH_ROW = "Maps.get       @  avgt   25   262.433 ±   1.934  ns/op\n"

PYTEST_TITLES = "Min Max Mean StdDev Median IQR Outliers OPS Rounds Iterations".replace(" ", " " * 16)
PYTEST_HEADER = f"Name (time in ns)      {PYTEST_TITLES}\n{'-' * 200}\n"
PYTEST_ROW = f"test_sort[@]  {'  1,620.9993 (11.13)  ' * 6}  4;10  1,111.8707 (0.21)     984       1\n"

HYPERFINE = """\
Benchmark 2: sort -n @.txt
  Time (mean ± σ):      21.0 ms ±   0.5 ms    [User: 12.1 ms, System: 8.0 ms]
  Range (min … max):    20.3 ms …  27.4 ms    130 runs

"""  # noqa: RUF001

VITEST_GROUP = """\
 ✓ a.bench.js > sort @ 517ms
     name              hz     min     max    mean     p75     p99    p995    p999     rme  samples
   · small   2,743,430.93  0.0002  4.0360  0.0004  0.0002  0.0005  0.0006  0.0019  ±0.44%  1354869
   · large         113.34  4.4236  9.5354  8.8228  9.7193  9.5354  9.5354  9.5354  ±3.21%       57
"""

# Each writes a log of that many benchmarks or runs.
CONSOLE_FORMATS: dict[str, Callable[[int], str]] = {
    "Go": each(GO_RESULT * 10, GO_HEADER),
    "Go in a CI log": each((TIMESTAMP + GO_RESULT.replace("\n", "\r\n")) * 10, GO_HEADER),
    "Go with a learned prefix": each(("[info] " + GO_RESULT) * 10),
    "Go -json": each((json.dumps(GO_EVENT | {"Output": GO_RESULT}, separators=(",", ":")) + "\n") * 10),
    "Criterion console": each(CRITERION),
    "libtest": each("test hash::sum_@ ... bench:      68,726.78 ns/iter (+/- 49,989.72)\n"),
    "Divan": each(DIVAN_ROW, DIVAN_HEADER),
    "iai console": each("counts::sums::add size_@:(10)\n" + "".join(IAI_ROWS)),
    "iai JSON": each(iai_summary()),
    "Catch2 console": repeated("catch2.txt", "Sorting"),
    "Catch2 XML": repeated("catch2.xml", "Sorting"),
    "benchmark.js": each("parse a document of @ words x 1,431,759 ops/sec ±0.74% (93 runs sampled)\n"),
    "perf stat": repeated("perf.txt"),
    "perf stat -x": repeated("perf.csv"),
    "perf stat -j": repeated("perf.jsonl"),
    "JMH console": each(JMH_RUN),
    "JMH table": each(JMH_ROW, JMH_HEADER),
    "pytest-benchmark console": lambda count: each(PYTEST_ROW, PYTEST_HEADER)(count) + "-" * 200 + "\n",
    "pyperf console": each("." * 21 + "\nsort_@: Mean +- std dev: 1.13 us +- 0.04 us\n"),
    "hyperfine console": each(HYPERFINE),
    "Vitest console": each(VITEST_GROUP),
}
