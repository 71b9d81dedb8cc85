"""The limits on settings and benchfiles, and on the programs that are measured."""

import made_up
from capped import MIB
from limit_trials import Trial, expect, limit


@limit()
def settings_and_a_benchfile_of_16_mib(trial: Trial) -> None:
    trial.write("run.csv", "benchmark,value\nparse,1\n")
    commands = {"a.toml": "read run.csv --settings {}", "a.yaml": "run {} --dry-run"}
    for (file, command), text in zip(commands.items(), ["#", "command: /bin/true\n#"], strict=True):
        trial.write(file, text)
        trial.pad(file, 16 * MIB + 1, "x")
        trial.refuses(command.format(file), "16 MiB")
        trial.refuses_endless(command.format("/dev/stdin"), "yes", "16 MiB")


@limit(quick=False)
def settings_and_a_benchfile_just_under_16_mib(trial: Trial) -> None:
    trial.write("stepwatch.toml", "#")
    trial.write("a.yaml", "command: /bin/true\n#")
    for file in ["stepwatch.toml", "a.yaml"]:
        trial.pad(file, 16 * MIB, "x")
    trial.passes("run a.yaml --dry-run")


@limit()
def settings_and_benchfiles_that_nest_or_multiply(trial: Trial) -> None:
    nested = "[" * 100_000 + "]" * 100_000
    trial.write("a.toml", f"rules = {nested}")
    trial.refuses("status --settings a.toml", "a.toml, line 1")
    trial.write("a.yaml", f"command: {nested}")
    trial.refuses("run a.yaml --dry-run", "a.yaml")
    aliases = (f"k{it + 1}: &k{it + 1} [{', '.join([f'*k{it}'] * 9)}]\n" for it in range(12))
    trial.write("a.yaml", "k0: &k0 [x]\n", aliases)
    trial.refuses("run a.yaml --dry-run", "a.yaml")


def write_matrix(trial: Trial, variants: int, configs: int, benchmarks: int) -> None:
    axes = {"variants": variants, "configs": configs, "benchmarks": benchmarks}
    parts = (
        f"{axis}:\n" + "".join(f"  n{it}: word{it}\n" for it in range(count)) for axis, count in axes.items()
    )
    trial.write("a.yaml", parts)


@limit()
def a_matrix_of_too_many_cells(trial: Trial) -> None:
    for sizes in [(11, 1, 9091), (1000, 1000, 1000)]:
        write_matrix(trial, *sizes)
        trial.refuses("run a.yaml --dry-run", "100,000")


@limit(mebibytes=1024, seconds=300, quick=False)
def a_matrix_of_100000_cells(trial: Trial) -> None:
    write_matrix(trial, 10, 10, 1000)
    trial.passes("run a.yaml --dry-run")


@limit()
def a_million_runs_and_1024_cpus(trial: Trial) -> None:
    trial.write("a.yaml", "command: /bin/true\n")
    expect("why it stops", trial.json("run a.yaml --runs 1000000 --budget 100ms")["stop"], "budget")
    for flag in ["--runs", "--max-runs"]:
        trial.refuses(f"run a.yaml {flag} 1000001", "1000000")
    trial.passes("run a.yaml --dry-run --pin 1023")
    trial.refuses("run a.yaml --dry-run --pin 1024", "1023")
    trial.refuses("run a.yaml --dry-run --pin 0-99999999999", "1023")


@limit()
def a_timeout_ends_a_run_that_hangs(trial: Trial) -> None:
    trial.write("a.yaml", "command: sleep 3600 & sleep 3600\n")
    trial.refuses("run a.yaml --runs 1 --timeout 200ms", "timed out")
    made_up.repository(trial.folder, 3, 1)
    trial.write("stepwatch.toml", "[lab]\nbuild_timeout = '200ms'\n")
    trial.refuses("versus main~2 main --build 'sleep 3600' -- true", "timed out")


@limit(mebibytes=128)
def a_run_keeps_4_mib_of_what_it_prints(trial: Trial) -> None:
    trial.write("a.yaml", "command: [sh, -c, 'yes | head -c 200000000 >&2']\n")
    trial.passes("run a.yaml --runs 1 --warmup 0 --out a.csv")
    sizes = [file.stat().st_size for file in trial.folder.glob("a.csv.runs/*.stderr")]
    expect("the size in MiB", [round(size / MIB) for size in sizes], [4])


@limit()
def an_incident_lists_1000_suspects(trial: Trial) -> None:
    hashes = made_up.repository(trial.folder, 1100, 1)
    for gap, listed in [(1000, 1000), (1001, 0)]:
        places = [*range(30), *range(29 + gap, 59 + gap)]
        rows = (f"parse,{hashes[it]},{100 + 30 * (it > 29) + it * 7 % 5 / 9}\n" for it in places)
        trial.write("history.csv", "benchmark,commit,value\n", rows)
        [incident] = trial.json("detect history.csv")["incidents"]
        expect("the counts", (incident["commit_count"], len(incident["suspects"] or [])), (gap, listed))
