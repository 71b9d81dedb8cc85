#!/usr/bin/env python3
"""Checks `codediff` on real builds of each format: against nm, objdump and known edits."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from checks import require

C_PROGRAM = """
#define APART __attribute__((noinline))
extern int puts(const char *);
extern int step(int);
struct point { long x, y; };
static const short table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
int counts[64], others[64];
_Thread_local int depth = 1, height = 2;
APART int first(int n) { return step(n) * 3; }
APART int second(int n) { return step(n) * 5; }
APART long field(struct point *p) { return p->x; }
APART int callee(int n) { return first(n) + 1; }
APART int number(int n) { return n ^ 0x1230; }
APART double scaled(double x) { return x * 2.537; }
APART int greet(void) { return puts("good morning") + 1; }
APART int counted(int n) { return counts[n]; }
APART int looked_up(int n) { return table[n & 7]; }
APART int threaded(int n) { return depth += n; }
APART void walked(void) { for (int *it = counts; it != counts + 64; it++) step(*it); }
APART int switched(int n) {
    switch (n) {
        case 0: return step(n) + 7; case 1: return first(n) * 9; case 2: return second(n) - 4;
        case 3: return puts("three") ^ 5; case 4: return step(9) << 2; case 5: return 3 - first(4);
        case 6: return step(n * n) | 64; case 7: return puts("seven") & 12; case 8: return ~second(8);
        case 9: return step(2) / 3; case 10: return first(n) % 11; default: return -1;
    }
}
"""
C_REST = """
int step(int n) { return n + 1; }
int main(int n, char **words) { return n; }
"""
# It moves all code and data that follow.
C_EARLIER = """
int more[3000] = {1};
_Thread_local int more_depth[5] = {1};
const char *added(int n) { more_depth[n]++; return n * 1.7321 > more[n] ? "some new text" : "and more"; }
"""
C_EDITS = {
    "field": ("p->x", "p->y"),
    "callee": ("first(n) + 1", "second(n) + 1"),
    "number": ("0x1230", "0x1238"),
    "scaled": ("2.537", "2.538"),
    "greet": ("morning", "evening"),
    "counted": ("return counts", "return others"),
    "looked_up": ("9, 2, 6", "9, 2, 7"),
    "threaded": ("return depth", "return height"),
    "switched": ("case 9: return step(2) / 3; case 10:", "case 10: return step(2) / 3; case 9:"),
}
CPP_PROGRAM = """
#include <map>
#include <stdexcept>
#include <string>
namespace geo {
struct Shape { virtual ~Shape() {} virtual double area() const = 0; };
struct Square : Shape { double side = 2; double area() const override { return side * side * 1.37; } };
template <class T> __attribute__((noinline)) T checked(T n) {
    if (n > 99) throw std::range_error("far");
    return n;
}
}
int main(int n, char **words) {
    std::map<std::string, geo::Shape *> shapes{{words[0], new geo::Square}};
    try { return geo::checked(n) + shapes.at(words[1])->area(); } catch (const std::exception &) { return 1; }
}
"""
CPP_EDITS = {"geo::Square::area() const": ("1.37", "1.38"), "int geo::checked<int>(int)": ("99", "98")}
RUST_PROGRAM = """
#[inline(never)]
fn pick(all: &[u32], at: usize) -> u32 { all[at] + 17 }
#[inline(never)]
fn greet(name: &str) { println!("good morning, {name}"); }
fn main() {
    let words: Vec<String> = std::env::args().collect();
    greet(&words[0]);
    let lengths: Vec<u32> = words.iter().map(|it| it.len() as u32).collect();
    std::process::exit(pick(&lengths, words[0].len()) as i32);
}
"""
RUST_EARLIER = """
#[used]
static KEPT: fn(usize) -> &'static str = added;
fn added(at: usize) -> &'static str { ["some new text", "and more"][at] }
"""
RUST_EDITS = {"a::pick": ("17", "18"), "a::greet": ("morning", "evening")}

ARM_GCC = "aarch64-linux-gnu-gcc"
MAC_LINK = "-fuse-ld=lld -nostdlib -Wl,-undefined,dynamic_lookup"
C_BUILDS = [
    *(
        f"{compiler} {kind}"
        for compiler in ["gcc", "clang", ARM_GCC, "clang --target=aarch64-linux-gnu"]
        for kind in ["rest.c", "rest.c -no-pie -fno-pie", "-shared -fPIC", "-c"]
    ),
    "gcc -c -ffunction-sections -fdata-sections",
    *(
        f"clang --target={target}-apple-macos12 {kind}"
        for target in ["x86_64", "arm64"]
        for kind in [f"rest.c {MAC_LINK}", f"-shared {MAC_LINK} -Wl,-fixup_chains", "-c"]
    ),
]
# The same instruction under two names.
SYNONYMS = {"movabs": "mov", "xchg": "nop", "b.cs": "b.hs", "b.cc": "b.lo", "movz": "mov", "movn": "mov"}
PREFIXES = {"data16", "cs", "rex.W", "bnd", "notrack"}
# The first whose linker chains the fixups of Mach-O, as Apple's does.
LLVM = "/usr/lib/llvm-16/bin"


def mnemonic(instruction: str) -> str:
    word = next(it for it in instruction.split() if it not in PREFIXES)
    return SYNONYMS.get(word, word)


def output(*command: str | Path, folder: Path) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


class Bench:
    def __init__(self, stepwatch: Path, folder: Path) -> None:
        self.stepwatch, self.folder = stepwatch, folder
        (folder / "rest.c").write_text(C_REST)
        (folder / "other.c").write_text("int lone(void) { return 1; }")
        output("cc", "-c", "other.c", folder=folder)

    def build(self, command: str, source: tuple[str, str], name: str) -> None:
        (self.folder / source[0]).write_text(source[1])
        output(*command.split(), source[0], "-o", name, folder=self.folder)

    def codediff(self, base: str, diff: str, *flags: str) -> Any:
        command = ["codediff", "--base", base, "--diff", diff, "--json", "--diffs", "9999"]
        return json.loads(output(self.stepwatch, *command, *flags, folder=self.folder))

    def check_edits(
        self, command: str, file: str, texts: tuple[str, str], edits: dict[str, tuple[str, str]]
    ) -> None:
        earlier, program = texts
        edited = program
        for old, new in edits.values():
            edited = edited.replace(old, new)
        for name, text in [("base", program), ("moved", earlier + program), ("edited", earlier + edited)]:
            self.build(command, (file, text), name)
        moved = self.codediff("base", "moved")
        require(
            moved["methods_with_different_code"] == 0, f"{command}: moved code is the same", moved["diffs"]
        )
        require(moved["delta"] > 0, f"{command}: the added function counts", moved)
        found = self.codediff("base", "edited")["diffs"]
        # It reaches all variables from one anchor, and picks other registers when their order changes.
        names = {it["name"] for it in found} - ({"walked"} if ARM_GCC in command else set())
        require(names == set(edits), f"{command}: each edit shows, and no more", found)

    def check_against_binutils(self, command: str) -> int:
        """Every function of `base` is one-sided beside an unrelated file, and so is listed whole."""
        found = self.codediff("other.o", "base", "--method", "*", "--raw")
        ours = {it["name"]: it for it in found["diffs"] if it["diff"] > 0}
        is_mac, is_arm = "apple" in command, "aarch64" in command or "arm64" in command
        prefix = "llvm-" if is_mac else "aarch64-linux-gnu-" if is_arm else ""
        # Mach-O has no sizes, and GNU's tools do not read it.
        if not is_mac:
            symbols = output(
                f"{prefix}nm", "--print-size", "--defined-only", "--format=sysv", "base", folder=self.folder
            )
            fields = [
                [it.strip() for it in line.split("|")] for line in symbols.splitlines() if "FUNC" in line
            ]
            sized = {(it[1], it[6]): int(it[4], 16) for it in fields if it[4]}
            unsized = {it[0] for it in fields if not it[4]} | {"<code without a symbol>"}
            sizes = Counter(it["diff"] for name, it in ours.items() if name not in unsized)
            total = sum(size * count for size, count in sizes.items())
            require(
                total == sum(sized.values()),
                f"{command}: the sizes add up to nm's",
                (total, sum(sized.values())),
            )
            for name in set(C_EDITS) & set(ours):
                size = sum(int(it[4], 16) for it in fields if it[0].split(".")[0] == name)
                require(ours[name]["diff"] == size, f"{command}: {name} has nm's size", ours[name])
        syntax = [] if is_arm else ["--x86-asm-syntax=intel"] if is_mac else ["-M", "intel"]
        listing = output(f"{prefix}objdump", "-d", "--no-show-raw-insn", *syntax, "base", folder=self.folder)
        bodies = dict(re.findall(r"^[0-9a-f]+ <(.+)>:\n((?:.+\n)+)", listing, re.MULTILINE))
        count = 0
        for name, body in bodies.items():
            shown = ours.get(name.removeprefix("_") if is_mac else name)
            # A cold part counts with its function here. objdump also shows padding, and stops at any label.
            if shown and f"{name}.cold" not in bodies:
                mine = [mnemonic(line.split(":", 1)[1]) for line in shown["lines"][1:]]
                theirs = [mnemonic(line.split(":", 1)[1]) for line in body.splitlines() if ":" in line]
                both = min(len(mine), len(theirs))
                require(mine[:both] == theirs[:both], f"{command}: {name} is as in objdump", (mine, theirs))
                require(both == len(mine) or name == "_start", f"{command}: {name} ends with objdump's", mine)
                count += both
        require(count > 20, f"{command}: instructions were compared", count)
        return count


def check_containers(bench: Bench) -> None:
    for name in ["base", "edited"]:
        text = C_PROGRAM if name == "base" else C_PROGRAM.replace(*C_EDITS["number"])
        for target in ["x86_64", "arm64"]:
            bench.build(f"clang -O2 -c --target={target}-apple-macos12", ("a.c", text), f"{target}.o")
        output("llvm-lipo", "-create", "x86_64.o", "arm64.o", "-output", f"{name}.fat", folder=bench.folder)
        bench.build("gcc -O2 -c", ("a.c", text), "a.o")
        output("ar", "rc", f"{name}.a", "a.o", "other.o", folder=bench.folder)
    for kind, expected in [("fat", ["number (AArch64)", "number (x86-64)"]), ("a", ["number"])]:
        names = sorted(it["name"] for it in bench.codediff(f"base.{kind}", f"edited.{kind}")["diffs"])
        require(names == expected, f"an edit shows in a .{kind} file", names)
    bench.build(f"clang -O2 --target=arm64-apple-macos12 rest.c {MAC_LINK}", ("a.c", C_PROGRAM), "base")
    output("llvm-strip", "base", "-o", "bare", folder=bench.folder)
    found = bench.codediff("base", "bare")
    require(found["stripped_files"] == ["bare"] and found["base"] > 0, "stripped Mach-O has sections", found)
    print("ok: a universal file, an archive and a stripped file")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the stepwatch binary")
    stepwatch = parser.parse_args().stepwatch.resolve()
    os.environ["PATH"] = f"{LLVM}:{os.environ['PATH']}"
    builds = [(f"{it} -O2", "a.c", (C_EARLIER, C_PROGRAM), C_EDITS) for it in C_BUILDS]
    earlier = C_EARLIER.replace("_Thread_local", "thread_local")
    builds += [(f"{it} -O2", "a.cpp", (earlier, CPP_PROGRAM), CPP_EDITS) for it in ["g++", "clang++"]]
    builds.append(("rustc -O", "a.rs", (RUST_EARLIER, RUST_PROGRAM), RUST_EDITS))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(stepwatch, Path(folder))
        for command, file, texts, edits in builds:
            bench.check_edits(command, file, texts, edits)
            print(f"ok: {command} ({bench.check_against_binutils(command)} instructions)", flush=True)
        check_containers(bench)


if __name__ == "__main__":
    main()
