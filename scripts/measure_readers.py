#!/usr/bin/env python3
"""Prints how fast each harness's format is read, from generated files, beside a baseline."""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from console_logs import CONSOLE_FORMATS
from programs import ROOT, TARGET, positive, print_table

GENERATOR = random.Random(1)
REPETITIONS = 10
MEGABYTE = 1_000_000


def times(count: int, around: float = 1000.0) -> list[float]:
    return [GENERATOR.gauss(around, around / 50) for _ in range(count)]


def google_json(count: int) -> str:
    rows = [
        {"name": f"BM_Copy/{n}", "family_index": 0, "per_family_instance_index": n}
        | {"run_name": f"BM_Copy/{n}", "run_type": "iteration", "repetitions": REPETITIONS}
        | {"repetition_index": index, "threads": 1, "iterations": 28796, "real_time": time}
        | {"cpu_time": time, "time_unit": "ns", "bytes_per_second": 1e9 / time}
        for n in range(count)
        for index, time in enumerate(times(REPETITIONS))
    ]
    return json.dumps({"context": {"num_cpus": 2, "mhz_per_cpu": 2445}, "benchmarks": rows}, indent=2)


def google_csv(count: int) -> str:
    header = "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
    rows = (
        f'"BM_Copy/{n}",28796,{time:.6g},{time:.6g},ns,{1e10 / time:.6g},,,,\n'
        for n in range(count)
        for time in times(REPETITIONS)
    )
    return header + "error_occurred,error_message\n" + "".join(rows)


def google_console(count: int) -> str:
    rows = (
        f"BM_Copy/{n:<17} {time:10.0f} ns {time:12.0f} ns {28796:12} bytes_per_second={time / 50:.6g}Mi/s\n"
        for n in range(count)
        for time in times(REPETITIONS)
    )
    return "Benchmark      Time      CPU   Iterations UserCounters...\n" + "".join(rows)


def dotnet_json(count: int) -> str:
    cases = [
        {"DisplayInfo": f"Maps.Get: DefaultJob [Size={n}]", "MethodTitle": "Get", "Parameters": f"Size={n}"}
        | {"FullName": f"Demo.Maps.Get(Size: {n})", "Statistics": {"OriginalValues": times(15), "Mean": 1e3}}
        | {
            "Measurements": [
                {"IterationMode": "Workload", "IterationStage": stage, "LaunchIndex": 1}
                | {"IterationIndex": index, "Operations": 4096, "Nanoseconds": round(time * 4096)}
                for stage in ["Warmup", "Actual", "Result"]
                for index, time in enumerate(times(15))
            ]
        }
        for n in range(count)
    ]
    return json.dumps({"HostEnvironmentInfo": {}, "Benchmarks": cases}, separators=(",", ":"))


def dotnet_csv(count: int) -> str:
    settings = ["Affinity", "Jit", "Platform", "Runtime", "Server", "UnrollFactor"] * 7
    rows = (
        f'Get,DefaultJob,{"Default," * len(settings)}{n},"{time:,.1f} ns",1.53 ns,1.28 ns,192 B\n'
        for n, time in enumerate(times(count))
    )
    return f"Method,Job,{','.join(settings)},Size,Mean,Error,StdDev,Allocated\n" + "".join(rows)


def dotnet_markdown(count: int) -> str:
    rows = (
        f"| {'FrozenDictionary':30} | {n:<8} | {time:10,.1f} ns | 0.1983 ns | 0.0109 ns |     192 B |\n"
        for n, time in enumerate(times(count))
    )
    return "| Method | Size | Mean | Error | StdDev | Allocated |\n" + "|---" * 6 + "|\n" + "".join(rows)


def cargo_criterion(count: int) -> str:
    lines = (
        {"reason": "benchmark-complete", "id": f"copy/{n}", "iteration_count": list(range(275, 27775, 275))}
        | {"measured_values": [float(round(time)) for time in times(100, 1e7)], "unit": "ns"}
        for n in range(count)
    )
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


def pytest_benchmark(count: int) -> str:
    results = [{"fullname": f"a.py::test[{n}]", "stats": {"data": times(100, 1e-6)}} for n in range(count)]
    return json.dumps({"machine_info": {}, "benchmarks": results}, indent=4)


def pyperf(count: int) -> str:
    def run() -> object:
        metadata = {"date": "2024-01-01 11:29:54.682519", "duration": 0.0805458, "mem_max_rss": 19742720}
        return {"metadata": metadata, "values": times(3, 1e-6), "warmups": [[2048, *times(1, 1e-6)]]}

    results = [{"metadata": {"name": f"sort {n}"}, "runs": [run() for _ in range(20)]} for n in range(count)]
    return json.dumps({"benchmarks": results, "metadata": {"unit": "second"}}, separators=(",", ":"))


def jmh(count: int) -> str:
    results = [
        {"jmhVersion": "1.37", "benchmark": "demo.Maps.get", "mode": "avgt", "params": {"size": str(n)}}
        | {"primaryMetric": {"scoreUnit": "ns/op", "rawData": [times(5) for _ in range(5)]}}
        for n in range(count)
    ]
    return json.dumps(results, indent=4)


def jmh_csv(count: int) -> str:
    header = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: size"\n'
    rows = (f'"demo.Maps.get","avgt",1,25,619.887072,1.934102,"ns/op",{n}\n' for n in range(count))
    return header + "".join(rows)


def hyperfine(count: int) -> str:
    results = [
        {"command": f"seq {n}", "times": times(100, 0.03), "exit_codes": [0] * 100}
        | {"memory_usage_byte": [7094272] * 100}
        for n in range(count)
    ]
    return json.dumps({"results": results}, indent=2)


def hyperfine_csv(count: int) -> str:
    rows = (f"seq {n},{','.join(map(str, times(7, 0.03)))}\n" for n in range(count))
    return "command,mean,stddev,median,user,system,min,max\n" + "".join(rows)


def hyperfine_markdown(count: int) -> str:
    rows = (f"| `sort -n {n}.txt` | 21.0 ± 0.5 | 20.3 | 27.4 | 3.58 ± 0.48 |\n" for n in range(count))
    return "| Command | Mean [ms] | Min [ms] | Max [ms] | Relative |\n|:---|---:|\n" + "".join(rows)


def vitest(count: int) -> str:
    figures = "rme totalTime min max hz period mean variance sd sem moe p75 p99 p995 p999 median".split()
    results = [{"name": f"sort {n}"} | dict(zip(figures, times(16), strict=True)) for n in range(count)]
    files = [
        {"filepath": "a.js", "groups": [{"fullName": "a.js > sort", "benchmarks": results[at : at + 20]}]}
        for at in range(0, count, 20)
    ]
    return json.dumps({"files": files}, indent=2)


def bmf(count: int) -> str:
    results = {
        f"sort {n}": {"latency": {"value": time, "lower_value": time * 0.9, "upper_value": time * 1.1}}
        for n, time in enumerate(times(count))
    }
    return json.dumps(results, indent=2)


def custom_json(count: int) -> str:
    results = [{"name": f"sort {n}", "unit": "ms", "value": time} for n, time in enumerate(times(count))]
    return json.dumps(results, indent=2)


# Each writes a file of that many benchmarks.
FORMATS: dict[str, Callable[[int], str]] = {
    "BenchmarkDotNet JSON": dotnet_json,
    "BenchmarkDotNet CSV": dotnet_csv,
    "BenchmarkDotNet Markdown": dotnet_markdown,
    "Google Benchmark JSON": google_json,
    "Google Benchmark CSV": google_csv,
    "Google Benchmark console": google_console,
    "cargo-criterion": cargo_criterion,
    "pytest-benchmark": pytest_benchmark,
    "pyperf": pyperf,
    "JMH JSON": jmh,
    "JMH CSV": jmh_csv,
    "hyperfine JSON": hyperfine,
    "hyperfine CSV": hyperfine_csv,
    "hyperfine Markdown": hyperfine_markdown,
    "Vitest": vitest,
    "Bencher Metric Format": bmf,
    "custom JSON": custom_json,
    **CONSOLE_FORMATS,
}


def speeds(timer: Path, file: Path, repeats: int) -> tuple[float, float]:
    """The reader's and the baseline's best MB/s."""
    runs = [subprocess.check_output([timer, file], text=True).split() for _ in range(repeats)]
    megabytes = file.stat().st_size / MEGABYTE
    return megabytes / min(float(run[0]) for run in runs), megabytes / min(float(run[1]) for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=positive, nargs="+", default=[2, 20], help="sizes of the files")
    parser.add_argument("--repeats", type=positive, default=5)
    parser.add_argument("--timer", type=Path, help="a built `time_reading`, to make no release build")
    arguments = parser.parse_args()
    if arguments.timer is None:
        build = ["cargo", "build", "--release", "--package=stepwatch-formats", "--example=time_reading"]
        subprocess.run(build, cwd=ROOT, check=True)
    timer = arguments.timer or TARGET / "release/examples/time_reading"

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "results"
        for name, generate in FORMATS.items():
            row = {"format": name}
            for megabytes in arguments.megabytes:
                file.write_text(generate(max(1, megabytes * MEGABYTE * 100 // len(generate(100)))))
                reader, baseline = speeds(timer, file, arguments.repeats)
                row |= {f"{megabytes} MB": f"{reader:.0f}", f"baseline, {megabytes} MB": f"{baseline:.0f}"}
            rows.append(row)
    print_table("MB/s. The baseline loads the same file and counts its words.", rows)


if __name__ == "__main__":
    main()
