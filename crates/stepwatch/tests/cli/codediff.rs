//! `stepwatch codediff`, and code in a store.

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;

use crate::sandbox::{self, POINTS, STEP, Sandbox, assert_contains, noisy, regression};

pub fn listing(name: &str, bytes: usize, instruction: &str) -> String {
    format!(
        "; Assembly listing for method {name}\n\nG_M000_IG01:\n       {instruction}\n       ret\n\n; Total bytes of code {bytes}\n\n"
    )
}

/// `a` grows, `b` shrinks, `noise` differs in an address, and each side has a file of its own.
fn folders() -> Sandbox {
    let sandbox = Sandbox::new();
    let (kept, one) =
        (listing("A:Kept()", 60, "nop"), |name, bytes| listing(name, bytes, &format!("add eax, {bytes}")));
    sandbox.write("base/a.dasm", &(one("A:Grows()", 40) + &kept + &listing("A:Edit()", 4, "inc eax")));
    sandbox.write(
        "diff/a.dasm",
        &(one("A:Grows()", 50) + &kept + &listing("A:Edit()", 4, "dec eax") + &one("=New()", 6)),
    );
    for (side, bytes, address) in [("base", 32, "0x7F0000000010"), ("diff", 31, "0x7F0000000020")] {
        sandbox.write(&format!("{side}/b.dasm"), &one("B:Shrinks()", bytes));
        sandbox.write(&format!("{side}/noise.dasm"), &listing("N:N()", 10, &format!("mov rax, {address}")));
        sandbox.write(&format!("{side}/{side}.dasm"), &kept);
        sandbox.write(&format!("{side}/deeper/c.dasm"), &one("C:C()", bytes));
    }
    sandbox
}

const COMMAND: &str = "codediff --base base --diff diff";
const REPORT: &str = "\
Found 3 files with textual diffs.

Summary of Code Size diffs:
(Lower is better)

Total bytes of base: 146
Total bytes of diff: 161
Total bytes of delta: 15 (10.27 % of base)
Total relative delta: 0.22
    diff is a regression.
    relative diff is a regression.


Total byte diff includes 6 bytes from reconciling methods
\tBase had    0 unique methods,        0 unique bytes
\tDiff had    1 unique methods,        6 unique bytes

Top file regressions (bytes):
          16 : a.dasm (15.38 % of base)

Top file improvements (bytes):
          -1 : b.dasm (-3.12 % of base)

2 total files with Code Size differences (1 improved, 1 regressed), 1 unchanged.

Top method regressions (bytes):
          10 (25.00 % of base) : a.dasm - A:Grows()
           6 (Infinity of base) : a.dasm - =New() (0 base, 1 diff methods)

Top method improvements (bytes):
          -1 (-3.12 % of base) : b.dasm - B:Shrinks()

Top method regressions (percentages):
           6 (Infinity of base) : a.dasm - =New() (0 base, 1 diff methods)
          10 (25.00 % of base) : a.dasm - A:Grows()

Top method improvements (percentages):
          -1 (-3.12 % of base) : b.dasm - B:Shrinks()

3 total methods with Code Size differences (1 improved, 2 regressed), 3 unchanged.

1 files had text diffs but no metric diffs.
noise.dasm had 2 diffs

--------------------------------------------------------------------------------

The instructions differ in 3 of the 5 methods on both sides, in 1 at the same size.

a.dasm - A:Grows() (40 to 50 bytes)
@@ -1,2 +1,2 @@
-    add      eax, 40
+    add      eax, 50
     ret
";

#[test]
fn the_report_is_jit_analyzes_with_the_diffs_below() {
    let sandbox = folders();
    let output =
        sandbox.stepwatch(&format!("{COMMAND} --md a.md --tsv a.tsv --json a.json")).output().unwrap();
    assert_eq!(&sandbox::stdout(&output)[..REPORT.len()], REPORT);
    assert_contains(&sandbox::stderr(&output), "only the diff has it: 1 file, diff.dasm");
    assert_contains(&sandbox.read("a.md"), "```\n<details>\n\n<summary>Detail diffs</summary>");
    assert_contains(
        &sandbox.read("a.md"),
        "<code>A:Edit()</code> (4 bytes)</summary>\n\n```diff\n@@ -1,2 +1,2 @@\n-    inc      eax",
    );
    assert_contains(&sandbox.read("a.tsv"), "\na.dasm\t'=New()\t0\t6\t6\t0\t");
    let result = sandbox.json(COMMAND);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&sandbox.read("a.json")).unwrap(), result);
    let fields =
        ["base", "diff", "delta", "relative_delta", "methods_unchanged", "methods_with_different_code"];
    assert_eq!(json!(fields.map(|it| &result[it])), json!([146, 161, 15, 0.22, 3, 3]));
}

#[test]
fn its_flags_choose_files_and_shape_the_report() {
    let sandbox = folders();
    for (flags, base) in [
        ("-r", 178),
        ("--filter ?", 136),
        ("--concat-files", 206),
        ("--reconcile-files", 206),
        ("--file-extension b.dasm", 32),
    ] {
        assert_eq!(sandbox.json(&format!("{COMMAND} {flags}"))["base"], base, "{flags}");
    }
    for (flags, expected) in [
        ("-w", "Only in diff files:\ndiff.dasm\nMismatched methods in a.dasm\nDiff:\n    =New()\n"),
        ("--is-diffs-only", "(1 improved, 2 regressed).\n"),
        ("--note Hello --filter a", "\nHello\n\nSummary of Code Size diffs: (using filter 'a')\n"),
        (
            "--override-total-base-metric 1000 --override-total-diff-metric 900",
            "-100 (-10.00 % of base)\n    diff is an improvement.\n\n",
        ),
        (
            "--method Edit --side-by-side --context 0",
            "-    inc      eax                                │ +    dec      eax\n",
        ),
        ("--budget 10%", "Code size grew by 15 bytes (10.27 %). That is over the budget of 10%."),
    ] {
        assert_contains(&sandbox.text(&format!("{COMMAND} {flags}")), expected);
    }
    assert!(
        sandbox
            .text(&format!("{COMMAND} -c 0"))
            .ends_with(&format!("6 unique bytes\n\n{}\n", "-".repeat(80)))
    );
    sandbox.text(&format!("{COMMAND} --retain-only-top-files"));
    let files = ["base/a.dasm", "diff/b.dasm", "base/base.dasm", "base/noise.dasm", "diff/noise.dasm"];
    assert_eq!(files.map(|it| sandbox.path(it).exists()), [true, true, true, false, false]);
}

#[test]
fn growth_past_the_budget_fails_the_gate_and_the_status() {
    let sandbox = folders();
    for (budget, code) in [("0", 1), ("14", 1), ("15", 0), ("10%", 1), ("11%", 0)] {
        sandbox
            .stepwatch(&format!("{COMMAND} --fail-on-regression --budget {budget} --save r.json"))
            .assert()
            .code(code);
        sandbox.write(
            "stepwatch.toml",
            "[forge]\nkind = 'gitea'\napi = 'http://127.0.0.1:9/api/v1'\nrepository = 'a/b'",
        );
        let mut post = sandbox.stepwatch("post r.json --pr 1 --head 4f2a9c1 --dry-run --fail-on-regression");
        let planned = sandbox::stdout(post.assert().code(code).get_output());
        assert_contains(&planned, "Code size grew by 15 bytes");
        assert_contains(&planned, ["success", "failure"][code as usize]);
    }
}

#[test]
fn missing_or_unlike_input_is_an_error() {
    let sandbox = folders();
    sandbox.write("other/notes.txt", "");
    sandbox.write("apart/z.dasm", &listing("Z:Z()", 1, "nop"));
    for (arguments, expected) in [
        ("-b base -d nowhere", "nowhere: no such file or folder"),
        ("-b base -d diff/a.dasm", "give two files or two folders"),
        ("-b base -d other", "other: holds no .dasm or .asm listing"),
        ("-b base -d apart", "shares no file name"),
        ("-b base -d diff --tsv diff/a.dasm", "would overwrite this input"),
        ("-b base -d diff/a.dasm diff/b.dasm", "unexpected argument `diff/b.dasm`"),
        ("-b base -d base --retain-only-top-files", "two different folders"),
    ] {
        assert_contains(&sandbox.error(&format!("codediff {arguments}")), expected);
    }
}

#[test]
fn sizes_are_stored_as_exact_metrics() {
    let sandbox = folders();
    sandbox.json("ingest --code base --code-method Grows --commit one");
    let table = sandbox.text("export");
    assert_eq!(table.lines().count(), 1 + 5 + 1);
    sandbox.json("ingest --code diff --code-method Grows --commit two");
    let compared = sandbox.json("compare one two");
    let row = compared["comparisons"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["benchmark"] == "a.dasm/A:Grows()")
        .unwrap();
    assert_eq!(
        json!(["metric", "base", "diff", "verdict"].map(|it| &row[it])),
        json!(["code_size", 40.0, 50.0, "regression"])
    );
    assert_contains(&sandbox.error("ingest --code none --commit three"), "nothing was stored");
}

#[test]
fn an_incident_shows_how_the_code_of_its_runs_changed() {
    let sandbox = Sandbox::new();
    let row = |point: usize| {
        format!("parse,c{point},2024-03-01T10:{point:02}:00Z,{},ns\n", noisy(regression(point), point))
    };
    let table = |points: &mut dyn Iterator<Item = usize>| {
        format!("benchmark,commit,time,value,unit\n{}", points.map(row).collect::<String>())
    };
    sandbox.write("rest.csv", &table(&mut (0..POINTS).filter(|it| !(STEP - 1..=STEP).contains(it))));
    sandbox.json("ingest rest.csv");
    for (point, callee) in [(STEP - 1, "Fast"), (STEP, "@Slow")] {
        sandbox.write("run.csv", &table(&mut [point].into_iter()));
        sandbox.write("parse.asm", &listing("P:Parse()", 9, &format!("call [P:{callee}()]")));
        sandbox.write("lib.asm", &listing("L:L()", 9, &format!("mov rax, 0x7F00000000{point}")));
        sandbox.write("cut.asm", &listing("L:L()", 9, "nop")[..50]);
        sandbox.json("ingest run.csv --benchmark-artifact parse jit=parse.asm --artifact lib=lib.asm --artifact cut=cut.asm --artifact t=rest.csv");
    }
    sandbox.json("analyze");
    let report = sandbox.json("report 1");
    let markdown = report["markdown"].as_str().unwrap();
    assert_contains(
        markdown,
        "`jit` of `parse`: **Code size is unchanged.** The instructions differ in 1 of the 1 method",
    );
    assert_contains(
        markdown,
        "```diff\n@@ -1,2 +1,2 @@\n-    call     [P:Fast()]\n+    call     [P:@Slow()]\n     ret\n```",
    );
    assert_contains(markdown, "`lib`: **The code is the same:**");
    assert_contains(markdown, "`cut` cannot be compared: baseline:1: the listing of");
    sandbox.text("report 1 --html page.html");
    assert_contains(&sandbox.read("page.html"), "<td class=\"improvement\">+    call     [P:@Slow()]</td>");
    assert_eq!(report["code"].as_array().unwrap().len(), 3);
}
