"""The smallest project for each harness. `sum` takes time in proportion to `@WORK@`, and `noop` does not."""

from pathlib import Path

Files = dict[str, str]

CRITERION: Files = {
    ".gitignore": "/target\n",
    "Cargo.toml": """\
[package]
name = "widget"
version = "0.1.0"
edition = "2021"
# It takes no release of a dependency that needs a newer Rust.
resolver = "3"

[dev-dependencies]
criterion = { version = "0.7", default-features = false, features = ["cargo_bench_support"] }

[[bench]]
name = "widget"
harness = false

# Each commit that is measured builds Criterion again.
[profile.bench]
opt-level = 0
""",
    "src/lib.rs": "pub const WORK: u64 = @WORK@;\n",
    "benches/widget.rs": """\
use std::io::Write;
use std::time::Duration;

// It states its times, with a percent of noise, so that a busy machine cannot fail a check.
fn main() {
    let counter = std::env::var("RUN_COUNTER").unwrap();
    let mut counter = std::fs::File::options().create(true).append(true).open(counter).unwrap();
    counter.write_all(b".").unwrap();
    let run = counter.metadata().unwrap().len();
    let luck = 1.0 + (run * run * 7919 % 1009) as f64 / 1e5;
    let brief = Duration::from_millis(20);
    let criterion = criterion::Criterion::default().warm_up_time(brief).measurement_time(brief);
    let mut criterion = criterion.sample_size(10).nresamples(1001).configure_from_args();
    for (name, work) in [("sum", widget::WORK), ("noop", 100)] {
        let time = |count: u64| {
            let taken = Duration::from_micros(count * work).mul_f64(luck);
            std::thread::sleep(taken);
            taken
        };
        criterion.bench_function(name, |b| b.iter_custom(time));
    }
}
""",
}
DIVAN: Files = {
    ".gitignore": "/target\n",
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
    "crates/widget/Cargo.toml": """\
[package]
name = "widget"
version = "0.1.0"
edition = "2021"

[features]
fast = []

[dev-dependencies]
divan = "0.1"

[[bench]]
name = "speed"
harness = false
required-features = ["fast"]
""",
    "crates/widget/src/lib.rs": """\
pub fn sum(limit: u64) -> u64 {
    (0..limit * @WORK@).fold(0, |total, it| std::hint::black_box(total ^ it))
}
""",
    "crates/widget/benches/speed.rs": """\
fn main() {
    divan::main();
}

#[divan::bench(args = [10])]
fn sum(limit: u64) -> u64 {
    widget::sum(limit)
}

#[divan::bench]
fn noop() -> String {
    "a".repeat(std::hint::black_box(100))
}
""",
}
GO: Files = {
    "lib/go.mod": "module example.com/widget\n\ngo 1.21\n",
    "lib/widget_test.go": """\
package widget

import "testing"

var total int

func BenchmarkSum(b *testing.B) {
	for i := 0; i < b.N*@WORK@; i++ {
		total ^= i
	}
}

func BenchmarkNoop(b *testing.B) {
	for i := 0; i < b.N*10; i++ {
		total ^= i
	}
}
""",
}
PYTHON_PACKAGE: Files = {
    ".gitignore": "__pycache__\n*.egg-info\n/build\n/.asv/env\n/.asv/html\n",
    "pyproject.toml": """\
[project]
name = "widget"
version = "0.1.0"

[tool.setuptools]
package-dir = { "" = "src" }
""",
    "src/widget.py": "def total(limit):\n    return sum(range(limit * @WORK@))\n",
}
ASV: Files = PYTHON_PACKAGE | {
    "asv.conf.json": """\
{
    "version": 1,
    "project": "widget",
    "repo": ".",
    "branches": ["main"],
    "environment_type": "virtualenv",
    "build_command": [],
    "install_command": ["python -c \\"import shutil, site, sys; shutil.copy(sys.argv[1], site.getsitepackages()[0])\\" {build_dir}/src/widget.py"],
    "uninstall_command": [],
    "env_dir": ".asv/env",
    // "results_dir": "results",
    "results_dir": ".asv/results"
}
""",  # noqa: E501
    "benchmarks/__init__.py": "",
    "benchmarks/speed.py": """\
import widget


class Suite:
    params = [10]
    param_names = ["limit"]
    rounds, repeat, sample_time, warmup_time = 1, 5, 0.005, 0

    def time_sum(self, limit):
        widget.total(limit)

    def time_noop(self, limit):
        sum(range(1000))
""",
}
PYTEST_BENCHMARK: Files = PYTHON_PACKAGE | {
    "pyproject.toml": PYTHON_PACKAGE["pyproject.toml"]
    + """
[dependency-groups]
bench = ["pytest-benchmark", "six"]

[tool.pytest.ini_options]
addopts = "--benchmark-max-time=0.05"
""",
    "tests/test_speed.py": """\
import six
import widget


def test_sum(benchmark):
    benchmark(widget.total, 10)


def test_noop(benchmark):
    benchmark(sum, six.moves.range(1000))
""",
}
GOOGLE_BENCHMARK: Files = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.16)
project(widget CXX)
option(WIDGET_BUILD_BENCHMARKS "Build them (slow)" OFF)
if(WIDGET_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
""",
    "bench/CMakeLists.txt": """\
find_package(benchmark REQUIRED)
add_executable(sum_bench sum.cc)
target_link_libraries(sum_bench PRIVATE benchmark::benchmark_main)
add_executable(noop_bench noop.cc)
target_link_libraries(noop_bench PRIVATE benchmark::benchmark_main)
""",
    **{
        f"bench/{name}.cc": f"""\
#include <benchmark/benchmark.h>
static void BM_{name}(benchmark::State& state) {{
  for (auto _ : state)
    for (int i = 0; i < {work}; i++) benchmark::DoNotOptimize(i);
}}
BENCHMARK(BM_{name})->MinTime(0.05);
"""
        for name, work in [("sum", "@WORK@"), ("noop", "100")]
    },
}
VITEST: Files = {
    ".gitignore": "node_modules\npackage-lock.json\n",
    "web/package.json": '{"type": "module", "devDependencies": {"vitest": "3"}}\n',
    "web/speed.bench.js": """\
import { bench } from "vitest";

const total = (limit) => Array.from({ length: limit }, (_, index) => index).reduce((a, b) => a + b);
bench("sum", () => void total(@WORK@), { time: 50 });
bench("noop", () => void total(100), { time: 50 });
""",
}
BENCHMARKDOTNET: Files = {
    ".gitignore": "bin\nobj\n",
    "bench/Widget.Benchmarks.csproj": """\
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="BenchmarkDotNet" Version="0.15.2" />
  </ItemGroup>
</Project>
""",
    "bench/Program.cs": """\
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Running;

BenchmarkSwitcher.FromAssembly(typeof(Widget.Speed).Assembly).Run(args);

namespace Widget
{
    public class Speed
    {
        const int Work = @WORK@;

        [Benchmark]
        public int Sum() => System.Linq.Enumerable.Sum(System.Linq.Enumerable.Range(0, Work));

        [Benchmark]
        public int Noop() => System.Linq.Enumerable.Sum(System.Linq.Enumerable.Range(0, 100));
    }
}
""",
}


def write(files: Files, folder: Path, work: int) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace("@WORK@", str(work)))
