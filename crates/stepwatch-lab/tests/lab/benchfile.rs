//! Benchfiles, as the commands that they stand for.
#![cfg(unix)]

use std::time::Duration;

use stepwatch_lab::benchfile::{Benchfile, Overrides};
use stepwatch_lab::engine::Runs;

const DOTNET: &str = "\
vary: config
test_executables:
  sim: sim.dll
coreclrs:
  a: {core_root: /a}
  b: {exact_path: dotnet}
options:
  default_iteration_count: 4
  collect: none
common_config:
  complus_gcserver: true
configs:
  few: {complus_gcheapcount: 16}
  tight:
    coreclr_specific:
      b: {complus_gcheaphardlimit: 16777216}
benchmarks:
  plain: {arguments: -n  1, iteration_count: 2, max_seconds: 1.5, only_configs: [tight]}
";

fn read(bytes: impl AsRef<[u8]>) -> Result<Benchfile, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bench.yaml");
    std::fs::write(&path, bytes).unwrap();
    Benchfile::read(&path).map_err(|error| format!("{}: {}", error.place.line.unwrap_or(0), error.message))
}

/// Each cell's name, variables and command, with paths cut to their last part.
fn commands(text: impl AsRef<[u8]>) -> Vec<String> {
    let file = read(text).unwrap();
    let line = |(cell, job): (usize, &stepwatch_lab::bench::Job)| {
        let variables =
            job.launch.variables.iter().filter(|(name, _)| !name.to_string_lossy().starts_with("DOTNET_"));
        let variables: String =
            variables.map(|(name, value)| format!("{}={} ", name.display(), value.display())).collect();
        let command = job.launch.command_line();
        let words: Vec<_> = command.split(' ').map(|word| word.rsplit('/').next().unwrap()).collect();
        format!("{} | {variables}{}", file.plan.name_of(cell), words.join(" "))
    };
    file.jobs.iter().enumerate().map(line).collect()
}

#[test]
fn variants_are_crossed_with_configs_and_benchmarks() {
    let text = "\
env: {N: 1.10, M: x}
variants:
  old: a
  new: {command: b, args: -q, env: {M: ~}}
configs:
  one:
  four: {env: {N: 4}, args: -j4}
benchmarks:
  small: {args: [x.json], only_configs: [one]}
  large: {args: y.json, only_configs: [four]}
";
    let expected = [
        "old: small (config=one) | N=1.10 M=x a x.json",
        "new: small (config=one) | N=1.10 b -q x.json",
        "old: large (config=four) | M=x N=4 a -j4 y.json",
        "new: large (config=four) | N=4 b -q -j4 y.json",
    ];
    assert_eq!(commands(text), expected);
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(commands(utf16), expected);
}

#[test]
fn words_keep_their_spelling_and_rivals_share_a_shell() {
    assert_eq!(
        commands("# é\r\ncommand: yes\r\nbenchmarks: {a: 010, b: 0x10, c: &n 1.50, d: [a b, 1.0], e: *n}"),
        ["a | yes 010", "b | yes 0x10", "c | yes 1.50", "d | sh -c 'yes '\\''a b'\\'' 1.0'", "e | yes 1.50"]
            .map(|line| format!("default: {line}"))
    );
    assert_eq!(commands("variants: {a: x, b: y | z}"), ["a: bench | sh -c x", "b: bench | sh -c 'y | z'"]);
}

#[test]
fn arguments_go_where_the_command_says_or_else_to_its_only_program() {
    let words = |command: &str, arguments: &str| {
        let file = read(format!("command: {command}\nbenchmarks:\n  b: {arguments}"))?;
        Ok::<_, String>(file.jobs[0].launch.arguments.join("·".as_ref()).into_string().unwrap())
    };
    for (command, arguments, expected) in [
        ("p {args} | wc -l", "x", "-c·p x | wc -l"),
        ("|\n  p {args} # not {args}\n  q ${args}", "[a b]", "-c·p 'a b' # not {args}\nq ${args}"),
        ("p {args} -v", "", "-v"),
        ("[p, '{args}', -v]", "[a b, c]", "a b·c·-v"),
        ("[p, '{args}', -v]", "a c", "a·c·-v"),
        ("[sh, -c, 'p {args} | q']", "[x]", "-c·sh -c 'p x | q'"),
        ("p 'a|b' \"$(q | r)\" a\\;b c#d >o 2>&1", "x", "-c·p 'a|b' \"$(q | r)\" a\\;b c#d >o 2>&1 x"),
        ("|\n  p \\\n  -v", "x | q", "-c·p \\\n-v x | q"),
    ] {
        assert_eq!(words(command, arguments).as_deref(), Ok(expected));
    }
    for (command, arguments, problem) in [
        ("|\n  p --fast # note", "x", "holds a comment"),
        ("|\n  p # {args}", "x", "holds a comment"),
        ("p | wc -l", "x", "holds a `|`"),
        ("p >/dev/null;", "x", "holds several commands"),
        ("p && q", "x", "holds several commands"),
        ("|\n  p\n  q", "x", "holds several commands"),
        ("p 'a", "x", "an unclosed quote"),
        ("p {args} -v", "'x # y'", "the `args` `x # y` hold a comment"),
        ("p\nconfigs: {c: '| q'}", "x", "the `args` `| q` hold a `|`"),
        ("sh -c 'p {args}'", "[a b]", "stands in quotes"),
    ] {
        let error = words(command, arguments).unwrap_err();
        assert!(error.contains(problem) && !error.starts_with("0:"), "{command}: {error}");
    }
}

#[test]
fn dotnet_settings_become_variables_and_vary_picks_the_variants() {
    assert_eq!(
        commands(DOTNET),
        [
            "tight: plain (coreclr=a, executable=sim) | COMPlus_gcServer=1 CORE_ROOT=/a corerun sim.dll -n 1",
            "tight: plain (coreclr=b, executable=sim) | COMPlus_gcServer=1 COMPlus_GCHeapHardLimit=1000000 dotnet sim.dll -n 1",
        ]
    );
    let mut file = read(DOTNET).unwrap();
    assert_eq!((&file.plan.variants[..], file.missing.len()), (&["few".into(), "tight".to_owned()][..], 2));
    assert_eq!(file.jobs[0].launch.time_limit, Some(Duration::from_millis(1500)));
    assert_eq!(file.plan.runs_of(&file.plan.cells[0]), Runs::Fixed(2));
    file.apply(&Overrides { runs: "auto".parse().ok(), max_runs: Some(9), ..Overrides::default() });
    assert_eq!(file.plan.runs_of(&file.plan.cells[0]), Runs::UntilDecided { most: 9 });

    let mapped = DOTNET.replace("-n  1", "{tagb: 50.0, tc: 2, totalMins: 1, tlgb: 1, sohsr: 8-8}");
    assert_eq!(
        commands(mapped.replace("vary: config", "vary: coreclr").replace("[tight]", "[few]"))[0],
        "a: plain (config=few, executable=sim) | COMPlus_gcServer=1 COMPlus_GCHeapCount=10 CORE_ROOT=/a corerun \
         sim.dll -tc 2 -tagb 50.0 -tlgb 1 -totalMins 1 -lohar 0 -pohar 0 -sohsi 0 -lohsi 0 -pohsi 0 -sohsr 8-8 \
         -lohsr 102400-204800 -pohsr 100-204800 -sohpi 0 -lohpi 0 -sohfi 0 -lohfi 0 -pohfi 0 \
         -allocType reference -testKind time"
    );
}

#[test]
fn what_cannot_be_honoured_is_said() {
    for (text, note) in [
        (
            DOTNET.replace("complus_gcserver: true", "container: {memory_mb: 9}"),
            "line 11: `container` is not applied",
        ),
        (DOTNET.replace("collect: none", "log: {file_size_mb: 1}"), "line 9: `log` has no effect"),
        (DOTNET.replace("/a}", "/a, commit_hash: abc}"), "line 5: `commit_hash` is not checked"),
        (DOTNET.replace("vary: config", "vary: machine"), "line 1: `vary: machine` cannot"),
        (format!("{DOTNET}scores: {{s: {{FirstToLastGCSeconds: {{weight: 1}}}}}}"), "needs a trace"),
        (
            "command: ./a\nvariants: {a: {build: x}, b: {build: y}}".into(),
            "one's build may replace the other's",
        ),
    ] {
        let notes = read(text).unwrap().notes;
        assert!(notes.iter().any(|it| it.contains(note)), "{note} in {notes:?}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, error) in [
        ("[1]".into(), "1: expected entries such as `name: value`"),
        ("variants:\n  a:\n    comand: x".into(), "3: unknown key `comand`; did you mean `command`?"),
        ("variants:\n  a: x\n  b:\n".into(), "3: for the variant `b` and the benchmark `bench`, there is no"),
        (
            "variants: {a: x}\nbenchmarks: {b: {command: y}}".into(),
            "1: for the variant `a` and the benchmark `b`, both",
        ),
        ("command: x\nruns: 0".into(), "2: `0` is neither `auto` nor"),
        ("command: x\nwarmup: -1".into(), "2: expected a whole number"),
        ("command: x\ntimeout: 1e30".into(), "2: `1e30` is not a time"),
        ("command: x\npin: all".into(), "2: `all` is not a list of CPUs"),
        (
            "command: x\nscores:\n  s: {time: {weight: 0}}".into(),
            "3: the score `s` gives no metric any weight",
        ),
        (
            DOTNET.replace("gcheapcount: 16", "gcserver: false"),
            "13: `complus_gcserver` is also set on line 11",
        ),
        (DOTNET.replace("gcheapcount: 16", "gccpugroup: true"), "13: `complus_gccpugroup: true` and"),
        (DOTNET.replace("gcserver", "gcservr"), "11: unknown key `complus_gcservr`; did you mean"),
        (DOTNET.replace("      b:", "      c:"), "16: unknown coreclr `c`"),
        (DOTNET.replace("[tight]", "[tigth]"), "18: unknown config `tigth`; did you mean `tight`?"),
        (DOTNET.replace("/a}", "/a, self_contained: true}"), "5: the coreclr `a` needs exactly one of"),
        (DOTNET.replace("-n  1", "{tc: 1, tagb: 1}"), "18: GCPerfSim's arguments need `tlgb`"),
    ] {
        let found = read(&text).unwrap_err();
        assert!(found.starts_with(error), "{text:?} gave {found}");
    }
}

#[test]
fn lists_that_cross_into_millions_of_commands_are_refused() {
    let list =
        |key: &str| format!("{key}:\n") + &(0..400).map(|it| format!("  n{it}: x\n")).collect::<String>();
    let found = read(["variants", "configs", "benchmarks"].map(list).concat()).unwrap_err();
    assert!(found.contains("cross into more than 100000 commands"), "{found}");
}
