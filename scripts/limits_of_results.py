"""The limits on histories, on the output of harnesses, and on saved comparisons."""

import json
from typing import Any

import made_up
from capped import GIB, KIB, MIB
from limit_trials import Trial, expect, filled, limit

HEADER = "benchmark,commit,value,notes\n"
GO_LINE = "BenchmarkParse-8 \t1000\t100 ns/op\n"
LOG_LINE = "waiting for the lock on the build folder\n"


def measurement(trial: Trial, file: str, says: str = "") -> Any:
    return trial.json(f"read {file}", says)["measurements"][0]


@limit()
def a_row_of_16_mib(trial: Trial) -> None:
    trial.write("under.csv", HEADER, "parse,c1,1,", filled("x", 16 * MIB - 12), "\nparse,c2,2,\n")
    expect("the count of points", measurement(trial, "under.csv")["point_count"], 2)
    trial.write("over.csv", HEADER, "parse,c1,1,", filled("x", 33 * MIB), "\nparse,c2,2,\n")
    trial.refuses("read over.csv", "16 MiB")
    for start in ["", '"']:
        trial.refuses_endless("read -", f"printf '{HEADER}parse,c1,1,{start}'; yes x | tr -d '\\n'", "16 MiB")


@limit()
def a_file_over_1_gib_is_refused_unread(trial: Trial) -> None:
    trial.write("over.txt", GO_LINE, filled(LOG_LINE, 64 * KIB))
    with (trial.folder / "over.txt").open("a") as file:
        file.truncate(GIB + 1)
    trial.refuses("read over.txt", "larger than 1 GiB")
    trial.write_gzip("over.gz", GO_LINE.encode(), LOG_LINE.encode(), 4096)
    trial.refuses("read over.gz", "larger than 1 GiB")


@limit(mebibytes=2300, seconds=300, quick=False)
def a_file_of_1_gib(trial: Trial) -> None:
    trial.write("under.txt", GO_LINE)
    trial.pad("under.txt", GIB, LOG_LINE)
    expect("the value", measurement(trial, "under.txt")["value"], 100)
    trial.refuses_endless("read -", "yes waiting", "larger than 1 GiB")


@limit(seconds=300, quick=False)
def a_table_over_1_gib_is_streamed(trial: Trial) -> None:
    trial.write("over.csv", HEADER, (f"parse,c{it},1,{'x' * KIB}\n" for it in range(MIB)))
    expect("the count of points", measurement(trial, "over.csv")["point_count"], MIB)


@limit(seconds=180)
def gzip_that_expands_600_fold(trial: Trial) -> None:
    trial.write_gzip("under.gz", HEADER.encode(), f"parse,c1,1,{'x' * 1000}\n".encode(), 36)
    expect("the value", measurement(trial, "under.gz")["value"], 1)
    trial.write_gzip("over.gz", GO_LINE.encode(), b"\n", 512)
    trial.refuses("read over.gz", "600-fold")


@limit()
def json_200_levels_deep(trial: Trial) -> None:
    def write(depth: int) -> None:
        inner = "[" * (depth - 2) + "]" * (depth - 2)
        trial.write("deep.json", f'[{{"name": "parse", "unit": "ns", "value": 1, "more": {inner}}}]')

    write(200)
    expect("the value", measurement(trial, "deep.json")["value"], 1)
    for depth in [210, 1_000_000]:
        write(depth)
        trial.refuses("read deep.json", "200 levels")


@limit()
def folders_6_levels_deep(trial: Trial) -> None:
    trial.write(f"results/{'d/' * 6}found.txt", GO_LINE)
    trial.write(f"results/{'d/' * 7}missed.txt", GO_LINE.replace("Parse", "Other"))
    (trial.folder / "results/d/up").symlink_to("..")
    found = [it["benchmark"] for it in trial.json("read results")["measurements"]]
    expect("what was found", found, ["BenchmarkParse-8"])


@limit()
def an_undeclared_fact_of_1000_values(trial: Trial) -> None:
    for values, facts in [(1000, ["host"]), (1001, [])]:
        trial.write(
            "hosts.csv", "benchmark,commit,value,host\n", (f"a,c{it},1,h{it}\n" for it in range(values))
        )
        expect("the facts", list(measurement(trial, "hosts.csv", "host")["facts"]), facts)


@limit()
def a_harness_with_64_facts(trial: Trial) -> None:
    for count, says in [(64, ""), (65, "first 64 facts"), (20_000, "first 64 facts")]:
        trial.write("go.txt", "goos: linux\n", (f"key{it}: value\n" for it in range(count - 1)), GO_LINE)
        facts = measurement(trial, "go.txt", says)["facts"]
        expect("the count of facts", len(facts), 64)


@limit()
def headings_of_2_kib(trial: Trial) -> None:
    def write(length: int) -> None:
        result = '<BenchmarkResults name="b" samples="9"><mean value="5"/></BenchmarkResults>'
        trial.write(
            "catch.xml",
            f'<Catch2TestRun name="a"><TestCase name="{"x" * length}">{result}</TestCase></Catch2TestRun>',
        )

    write(2 * KIB)
    expect("the value", measurement(trial, "catch.xml")["value"], 5)
    write(2 * KIB + 1)
    trial.refuses("read catch.xml", "longer than 2 KiB")


@limit()
def a_jmh_fork_of_500000_samples(trial: Trial) -> None:
    for count, says in [(500_000, ""), (10**15, "evenly")]:
        metric = {"score": 1, "scoreUnit": "ns/op", "rawDataHistogram": [[[[1.0, count]]]]}
        trial.write(
            "jmh.json", json.dumps([{"benchmark": "a.B.c", "mode": "sample", "primaryMetric": metric}])
        )
        expect("the count of samples", len(measurement(trial, "jmh.json", says)["samples"]), 500_000)


@limit()
def markdown_of_60000_bytes(trial: Trial) -> None:
    for side, level in [("old", 1), ("new", 2)]:
        trial.write(f"{side}.txt", made_up.go_results(4000, 5, 190, level, seed=level))
    size = trial.ends("compare old.txt new.txt --markdown", 0).stat().st_size
    expect(f"whether {size} bytes nearly fill a comment", 40_000 < size <= 60_000, True)


@limit()
def a_saved_result_of_32_mib_and_100_config_keys_and_a_gate_of_60_bytes(trial: Trial) -> None:
    def save(keys: int) -> None:
        names = "".join(f",config.k{it}" for it in range(keys))
        trial.write("run.csv", f"benchmark,value{names}\nparse,1{',x' * keys}\n")
        trial.passes("compare run.csv run.csv --save saved.json")

    post = "post saved.json --pr 1 --dry-run"
    with made_up.forge() as settings:
        trial.write("stepwatch.toml", settings)
        save(101)
        trial.refuses(post, "100 config keys")
        save(100)
        trial.passes(f"{post} --gate {'g' * 60}")
        trial.refuses(f"{post} --gate {'g' * 61}", "1 to 60")
        trial.pad("saved.json", 32 * MIB)
        trial.passes(post)
        trial.pad("saved.json", 32 * MIB + 1)
        trial.refuses(post, "at most 32 MiB")
        trial.refuses_endless("post - --pr 1 --dry-run", "yes", "at most 32 MiB")
