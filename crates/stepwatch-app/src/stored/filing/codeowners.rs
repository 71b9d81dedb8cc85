//! The owners of files, by a CODEOWNERS file.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet};

use crate::settings::is_account;

/// Where GitHub, Gitea and GitLab look for it.
pub(super) const PLACES: [&str; 5] =
    [".github/CODEOWNERS", ".gitea/CODEOWNERS", ".gitlab/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/// How a forge reads the patterns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// As in `.gitignore`. The last rule that matches counts, in each of GitLab's sections.
    Globs,
    /// Gitea's regular expressions. Every rule that matches counts.
    Expressions,
}

/// Accounts and teams, without their `@`. Owners that are named by an email address cannot be mentioned.
pub fn owners(rules: &str, dialect: Dialect, files: &[String]) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    let mut by_file: Vec<Vec<&str>> = vec![Vec::new(); files.len()];
    let mut of_section = Vec::new();
    for line in rules.lines().map(|line| line.split(" #").next().unwrap_or(line).trim()) {
        let line_with_spaces = line.replace("\\ ", "\0");
        let pattern = line_with_spaces.split_whitespace().next().unwrap_or("#").replace('\0', " ");
        let named = line
            .split_whitespace()
            .skip(1)
            .filter_map(|word| word.strip_prefix('@'))
            .filter(|it| is_account(it));
        let named: Vec<&str> = named.collect();
        if pattern.starts_with('#') {
            continue;
        }
        if dialect == Dialect::Globs && pattern.trim_start_matches('^').starts_with('[') {
            all.extend(by_file.iter_mut().flat_map(std::mem::take));
            of_section = named;
            continue;
        }
        let Some(matches) = matcher(&pattern, dialect) else { continue };
        for (_, owners) in files.iter().zip(&mut by_file).filter(|(file, _)| matches(file)) {
            if dialect == Dialect::Globs {
                owners.clear();
            }
            owners.extend(if named.is_empty() { &of_section } else { &named });
        }
    }
    all.into_iter().chain(by_file.into_iter().flatten()).map(str::to_owned).collect()
}

type Matcher = Box<dyn Fn(&str) -> bool>;

fn matcher(pattern: &str, dialect: Dialect) -> Option<Matcher> {
    if dialect == Dialect::Expressions {
        let (pattern, wanted) = pattern.strip_prefix('!').map_or((pattern, true), |rest| (rest, false));
        let expression =
            regex_automata::meta::Regex::new(&format!("^(?:{})$", pattern.replace("\\\\", "\\"))).ok()?;
        return Some(Box::new(move |file| expression.is_match(file) == wanted));
    }
    let is_anchored = pattern.trim_end_matches('/').contains('/');
    let path = format!("{}{}", if is_anchored { "" } else { "**/" }, pattern.trim_matches('/'));
    // `docs/*` owns the files of that folder alone.
    let globs = [
        (!pattern.ends_with('/')).then(|| path.clone()),
        (!pattern.ends_with("/*")).then(|| format!("{path}/**")),
    ];
    let build = |glob: String| GlobBuilder::new(&glob).literal_separator(true).build().ok();
    let globs: Vec<_> = globs.into_iter().flatten().map(build).collect::<Option<_>>()?;
    // A single glob's matcher panics where a set gives an error.
    let globs = GlobSet::new(globs).ok()?;
    Some(Box::new(move |file| globs.is_match(file)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(rules: &str, dialect: Dialect, cases: &[(&str, &str)]) {
        for (file, expected) in cases {
            let found: Vec<_> = owners(rules, dialect, &[file.to_string()]).into_iter().collect();
            assert_eq!(found.join(" "), *expected, "{file}");
        }
    }

    #[test]
    fn the_last_glob_that_matches_counts() {
        let rules = "# all\n* @all a@example.com\n*.js @js # web\n/src/json/ @acme/json @b\ndocs/* @docs\nlogs @logs\n/free\nmy\\ dir/ @spaced";
        let cases = [
            ("x/y.c", "all"),
            ("x/y.js", "js"),
            ("src/json/deep/y.js", "acme/json b"),
            ("lib/src/json/y.c", "all"),
            ("docs/a.md", "docs"),
            ("docs/deep/a.md", "all"),
            ("a/logs/b", "logs"),
            ("free/a", ""),
            ("my dir/a", "spaced"),
        ];
        check(rules, Dialect::Globs, &cases);
    }

    #[test]
    fn each_section_adds_its_owners() {
        check(
            "* @all\n[Docs] @writers\n*.md\n^[Code][2]\n*.rs @rust",
            Dialect::Globs,
            &[("a.md", "all writers"), ("a.rs", "all rust")],
        );
    }

    #[test]
    fn every_expression_that_matches_counts() {
        check(
            ".*\\\\.go @go\nsrc/.* @src\n!src/.* @rest",
            Dialect::Expressions,
            &[("src/a.go", "go src"), ("ago", "rest")],
        );
    }

    #[test]
    fn a_glob_that_is_nested_too_deeply_matches_nothing() {
        let rules = format!("* @all\n{}{} @deep", "{a,".repeat(300), "}".repeat(300));
        check(&rules, Dialect::Globs, &[("a", "all")]);
    }
}
