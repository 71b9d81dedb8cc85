//! The keys of settings and of benchfiles. Each parser lists those that it knows when it meets another.

use stepwatch_app::Settings;
use stepwatch_lab::benchfile::Benchfile;

use super::snapshot::{Lines, assert_kept};
use crate::sandbox::Sandbox;

const UNKNOWN: &str = "zzzz";
const ANY_TEXT: &str = "\"word\"";
const TEXTS: [&str; 4] = ["\"5%\"", "\"10m\"", "\"20GB\"", "\"https://example.com/acme/widget\""];
const OTHER_VALUES: [&str; 5] = ["true", "3", "0.5", "[\"word\"]", "{ os = \"linux\" }"];

fn known(error: &str) -> Vec<String> {
    let names = error.split_once("known here: ").map(|(_, names)| names.trim_end_matches(')').split(", "));
    names.into_iter().flatten().map(Into::into).collect()
}

#[test]
fn settings_keep_their_keys_and_what_those_take() {
    let mut lines = Lines::new();
    describe_table(&Sandbox::new(), "", "", &mut lines);
    assert_kept("settings", &lines);
}

fn settings_error(sandbox: &Sandbox, text: &str) -> String {
    sandbox.write("probe.toml", text);
    Settings::load(Some(&sandbox.path("probe.toml"))).err().map(|it| it.to_string()).unwrap_or_default()
}

/// Tells whether `header` starts a table with fixed keys.
fn describe_table(sandbox: &Sandbox, header: &str, prefix: &str, lines: &mut Lines) -> bool {
    let error = settings_error(sandbox, &format!("{header}\n{UNKNOWN} = 1"));
    let keys =
        if error.contains(&format!("line 2: unknown key `{UNKNOWN}`")) { known(&error) } else { Vec::new() };
    for key in &keys {
        let path = format!("{prefix}{key}");
        let tables = [
            (format!("[{path}]"), format!("{path}.")),
            (format!("[[{path}]]"), format!("{path}.")),
            (format!("[{path}.NAME]"), format!("{path}.NAME.")),
        ];
        if tables.iter().any(|(header, prefix)| describe_table(sandbox, header, prefix, lines)) {
            continue;
        }
        // That another key is missing is said of the table's line.
        let refusal = |value: &str| {
            Some(settings_error(sandbox, &format!("{header}\n{key} = {value}")))
                .filter(|it| it.contains("line 2:"))
        };
        let mut values: Vec<_> = OTHER_VALUES.map(String::from).into();
        match refusal(ANY_TEXT) {
            None => values.push(ANY_TEXT.into()),
            Some(error) => {
                values.extend(known(&error).iter().map(|it| format!("{it:?}")).chain(TEXTS.map(Into::into)))
            }
        }
        values.retain(|value| refusal(value).is_none());
        let name = format!("{header} {key}").trim_start().to_owned();
        lines.extend(values.iter().map(|value| format!("{name}: takes {value}")));
        lines.extend(values.is_empty().then_some(name));
    }
    !keys.is_empty()
}

#[test]
fn benchfiles_keep_their_keys() {
    let (sandbox, mut lines) = (Sandbox::new(), Lines::new());
    let short = ["", "variants.NAME.", "configs.NAME.", "benchmarks.NAME.", "scores.NAME.METRIC."];
    let dotnet = ["", "options.", "common_config.", "coreclrs.NAME.", "configs.NAME.", "benchmarks.NAME."];
    for (form, start, places) in [("short", "", &short[..]), ("dotnet", "vary: config, ", &dotnet[..])] {
        for place in places {
            let nested = place
                .rsplit_terminator('.')
                .fold(format!("{UNKNOWN}: 1"), |inner, key| format!("{key}: {{{inner}}}"));
            sandbox.write("probe.yaml", &format!("{{{start}{nested}}}"));
            let error = Benchfile::read(&sandbox.path("probe.yaml")).unwrap_err().to_string();
            assert!(!known(&error).is_empty(), "A promise is broken: `{place}` has no keys: {error}");
            lines.extend(known(&error).iter().map(|key| format!("{form} form, {place}{key}")));
        }
    }
    assert_kept("benchfiles", &lines);
}
