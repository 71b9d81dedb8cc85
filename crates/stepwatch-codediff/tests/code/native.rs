//! Real builds of a small program. `scripts/check_codediff.py` has other compilers, formats and processors.

use std::fs;
use std::process::Command;

use stepwatch_codediff::{Options, Summary};

use crate::{changes, damage, try_bytes};

const PROGRAM: &str = r#"
#include <stdio.h>
#define APART __attribute__((noinline))
struct point { long x, y; };
int counts[16], others[16];
APART int first(int n) { return n * 3; }
APART int second(int n) { return n * 5; }
APART long field(struct point *p) { return p->x; }
APART int caller(int n) { return first(n) + 1; }
APART double scaled(double x) { return x * 2.5; }
APART int greet(void) { return puts("good morning") + 1; }
APART int counted(int n) { return counts[n]; }
int main(int n, char **v) { return second(n) + others[n] + caller(n) + greet() + counted(n) + scaled(n) + field((void *)v); }
"#;
const EARLIER: &str =
    "int more[900] = {1};\nconst char *added(int n) { return n > more[n] ? \"new text\" : \"and more\"; }\n";

fn built(source: &str, flags: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), source).unwrap();
    let mut compiler = Command::new("cc");
    assert!(
        compiler
            .current_dir(folder.path())
            .args("-O2 a.c -o a".split(' ').chain(flags.split_whitespace()))
            .status()
            .unwrap()
            .success()
    );
    fs::read(folder.path().join("a")).unwrap()
}

fn compared(base: &[u8], diff: &[u8]) -> Summary {
    try_bytes([base, diff], &Options::default()).unwrap()
}

#[test]
fn code_that_only_moved_is_the_same_and_each_edit_shows_in_its_own_function() {
    let edits = [
        ("p->x", "p->y"),
        ("first(n) + 1", "second(n) + 1"),
        ("2.5", "2.75"),
        ("morning", "evening"),
        ("return counts", "return others"),
    ];
    let edited = edits.iter().fold(format!("{EARLIER}{PROGRAM}"), |text, (old, new)| text.replace(old, new));
    for flags in ["", "-c", "-shared -fPIC", "-no-pie -fno-pie"] {
        let base = built(PROGRAM, flags);
        let moved = compared(&base, &built(&format!("{EARLIER}{PROGRAM}"), flags));
        assert_eq!((changes(&moved), moved.first.methods.len()), (Vec::new(), 1), "{flags}");
        assert!(moved.sections.iter().any(|it| it.name == ".data" && it.delta >= 3600.0));

        let found = compared(&base, &built(&edited, flags));
        let mut names: Vec<_> = found.diffs.iter().map(|it| &*it.method).filter(|&it| it != "main").collect();
        names.sort_unstable();
        assert_eq!(names, ["caller", "counted", "field", "greet", "scaled"], "{flags}");
        let added = changes(&found).into_iter().filter(|it| it.starts_with('+')).collect::<String>();
        assert!(
            ["second", "others", "\"good evening\""].iter().all(|it| added.contains(it)),
            "{flags}: {added}"
        );
    }
}

#[test]
fn a_stripped_file_is_compared_by_its_sections_and_never_called_the_same() {
    let (whole, stripped) = (built(PROGRAM, ""), built(PROGRAM, "-s"));
    let found = compared(&whole, &stripped);
    assert!(found.first.base > 300.0 && found.notes[0].contains("of the diff is stripped"), "{found:?}");
    assert_eq!((found.first.delta, found.same_code, found.methods_compared), (0.0, false, 0));
}

#[test]
fn damaged_binaries_are_read_or_refused() {
    for flags in ["", "-c"] {
        let whole = built(PROGRAM, flags);
        assert!((1..200).contains(&damage::refusals(&whole, 200)));
        let error = try_bytes([&whole, &whole[..whole.len() - 9]], &Options::default()).unwrap_err();
        assert!(error.problem().contains("cut short"), "{error}");
    }
}

#[test]
fn a_change_that_is_easily_overlooked_shows() {
    let twins = "#define CLONE(name, number, by) static int name(int) __asm__(\"k.constprop.\" #number); \\\n\
                 static __attribute__((noinline)) int name(int n) { return n * by; }\n\
                 CLONE(one, 1, 77) CLONE(two, 2, 99) int g(int n) { return one(n) + two(n); }\n\
                 int f(int n) { return 1 + (V ? two(n) : one(n)); }";
    for (source, flags, name) in [
        ("const char *f(void) { return V ? \"user\\0admin\" : \"user\\0guest\"; }", "-c", "f"),
        (
            "static const int days[] = {31, 28 + V, 31, 30, 31}; int f(long m) { return days[m - 1]; }",
            "-c -fno-pie",
            "f",
        ),
        (
            "static const char *const a[] = {V ? \"force\" : \"dry\", 0}; static const char *const *const b[] = {a, 0};\
             const void *f(void) { return b; }",
            "-shared -fPIC",
            "f",
        ),
        (
            "static __attribute__((noinline)) int g(int n) { return n * (7 + V); } int f(int n) { return g(n) + 1; }",
            "-shared -fPIC -Wl,--discard-all",
            "<code without a symbol>",
        ),
        (twins, "-c", "f"),
    ] {
        let [base, diff] = [0, 1].map(|it| built(source, &format!("{flags} -DV={it}")));
        let found = compared(&base, &diff);
        assert_eq!(Vec::from_iter(found.diffs.iter().map(|it| &it.method)), [name], "{source}");
    }
}

#[test]
fn an_object_without_machine_code_is_an_error() {
    for object in [built(PROGRAM, "-c -flto"), built("int only_data = 1;", "-c")] {
        assert!(try_bytes([&object, &object], &Options::default()).is_err());
    }
}

#[test]
fn three_letters_are_no_address() {
    let source = "char room[1 << 20]; const char word[8] = \"INF\"; const char *f(void) { return word; } int main(void) {}";
    let [base, moved] =
        ["", EARLIER].map(|it| built(&format!("{it}{source}"), "-no-pie -fno-pie -fno-toplevel-reorder"));
    assert_eq!(changes(&compared(&base, &moved)), [""; 0]);
}
