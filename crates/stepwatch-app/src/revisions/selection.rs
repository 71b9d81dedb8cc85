//! Says a benchmark's name in the ways that harnesses select by, and that people type.
//!
//! A reported name holds more than its harness matches on: Go's has the package and the number of processors, and
//! JMH's and BenchmarkDotNet's have the parameters. To select too much only costs time.

/// A regular expression in the syntax that POSIX, Go, Rust, Python and Java share.
pub(super) fn filter(names: &[String]) -> String {
    let spellings = |name: &String| {
        let whole = format!("^{}$", literal(name));
        // asv matches on the parameters too, but without their names.
        let method = without_parameters(name).map(|method| format!(r"(^|\.){}($|\()", literal(method)));
        // Go splits the expression at each `/` and `|` outside brackets, so these may not be grouped.
        let go = go_path(name).map(|path| {
            let (path, processors) = split_processors(path);
            let levels: Vec<String> = path.split('/').map(literal).collect();
            let suffix = if processors.is_empty() { String::new() } else { format!("({processors})?") };
            format!("^{}{suffix}$", levels.join("$/^"))
        });
        let go = go.filter(|go| *go != whole);
        [Some(whole), method, go].into_iter().flatten()
    };
    if names.is_empty() { ".".into() } else { names.iter().flat_map(spellings).collect::<Vec<_>>().join("|") }
}

/// For BenchmarkDotNet's `--filter`. One glob cannot select two names.
pub(super) fn glob(names: &[String]) -> String {
    match names {
        [name] => format!("*{}*", without_parameters(name).unwrap_or(name)),
        _ => "*".into(),
    }
}

/// Whether a person who types `typed` may mean this benchmark.
pub(super) fn is_short_for(typed: &str, name: &str) -> bool {
    let plain = without_parameters(name).or_else(|| go_path(name).map(|_| split_processors(name).0));
    let ends_in_it = |name: &str| {
        name.strip_suffix(typed)
            .is_some_and(|front| front.is_empty() || front.ends_with(['.', '/', ':', ' ']))
    };
    ends_in_it(name) || plain.is_some_and(ends_in_it)
}

fn without_parameters(name: &str) -> Option<&str> {
    let (method, _) = name.split_once('(').filter(|_| name.ends_with(')'))?;
    Some(method.trim_end()).filter(|method| !method.is_empty())
}

/// The function and its sub-benchmarks, without the package.
fn go_path(name: &str) -> Option<&str> {
    let mut starts = name.match_indices("Benchmark").map(|(at, _)| at);
    let is_function = |&at: &usize| {
        let function = name[at..].split('/').next().unwrap_or_default();
        (at == 0 || name[..at].ends_with('.')) && !function.contains(['.', '('])
    };
    starts.find(is_function).map(|at| &name[at..])
}

/// With one processor Go adds nothing, so a `-8` may be the name's own.
fn split_processors(path: &str) -> (&str, &str) {
    let is_count = |&at: &usize| path[at + 1..].parse::<u16>().is_ok();
    path.split_at(path.rfind('-').filter(is_count).unwrap_or(path.len()))
}

fn literal(text: &str) -> String {
    let escaped = |it: char| r"\.+*?()|[]{}^$".contains(it).then_some('\\').into_iter().chain([it]);
    text.chars().flat_map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_has_the_spelling_that_each_harness_matches() {
        for (name, expected) in [
            ("BM_Copy/4096", "^BM_Copy/4096$"),
            ("BenchmarkLex", "^BenchmarkLex$"),
            (
                "a.io/p.BenchmarkEncode/size=64-8",
                r"^a\.io/p\.BenchmarkEncode/size=64-8$|^BenchmarkEncode$/^size=64(-8)?$",
            ),
            (
                "demo.BenchmarkMaps.get(n=1)",
                r"^demo\.BenchmarkMaps\.get\(n=1\)$|(^|\.)demo\.BenchmarkMaps\.get($|\()",
            ),
        ] {
            assert_eq!(filter(&[name.into()]), expected);
        }
        assert_eq!([glob(&["Demo.Maps.Get(Size: 10)".into()]), glob(&[])], ["*Demo.Maps.Get*", "*"]);
    }

    #[test]
    fn a_typed_name_may_leave_out_the_package_and_the_parameters() {
        assert!(
            is_short_for("BenchmarkLex", "a.io/p.BenchmarkLex-8") && is_short_for("get", "Maps.get(n=1)")
        );
        assert!(is_short_for("test_sort[10]", "test_a.py::test_sort[10]"));
        assert!(!is_short_for("Lex", "p.BenchmarkLex-8") && !is_short_for("sort", "sort-64"));
    }
}
