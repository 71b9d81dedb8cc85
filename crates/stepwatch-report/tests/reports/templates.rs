use stepwatch_report::ReportSettings;

use crate::fixture::{Fixture, assert_has, fenced};

fn with_repro(template: &str, benchmark: &str) -> String {
    let mut fixture = Fixture::new().step(benchmark, &[("os", "linux")], [10.0, 12.0]);
    fixture.settings.repro = Some(template.into());
    fixture.settings.validate().unwrap();
    fixture.markdown()
}

fn problem(toml: &str) -> String {
    toml::from_str::<ReportSettings>(toml).unwrap().validate().unwrap_err().to_string()
}

#[test]
fn a_command_quotes_only_what_needs_it() {
    for (template, benchmark, command) in [
        ("run {benchmark} {metric} {config.os} {incident}", "a.b/8", "run a.b/8 time linux 1"),
        ("run {benchmark}", "f(x: 1)", "run 'f(x: 1)'"),
        ("run '{group}*'", "My Suite.case", "run 'My Suite*'"),
        ("awk '{{print}}' ${HOME} {a,b} {group}", "a.b", "awk '{print}' ${HOME} {a,b} a"),
        ("run {benchmark}", "a\n/close", "run 'a /close'"),
    ] {
        assert_eq!(fenced(&with_repro(template, benchmark), "sh").trim_end(), command);
    }
}

#[cfg(unix)]
#[test]
fn a_real_shell_receives_any_name_unchanged() {
    let names = [
        "$(echo ran)",
        "`echo ran`",
        "'; echo ran; '",
        "\"; echo ran; \"",
        r"a\'; echo ran #\",
        "* ~ ’ !! $0",
        "x",
    ];
    let templates = [
        "printf %s {benchmark}",
        "printf %s '{benchmark}'",
        "printf %s \"{benchmark}\"",
        "printf %s \"$(true)${UNSET}$UNSET{benchmark}\"",
        "# don't run {benchmark}\nprintf %s \\\n  {benchmark}",
        "name={benchmark}\n: \"it's\" \\' a#b; printf %s \"$name\"",
    ];
    for (template, name) in templates.into_iter().flat_map(|template| names.map(|name| (template, name))) {
        let command = fenced(&with_repro(template, name), "sh");
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", &command]).env("UNSETx", "joined").env_remove("UNSET").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), name, "{command}");
    }
}

#[test]
fn a_place_that_cannot_be_quoted_is_refused() {
    for template in
        [r"run \{benchmark}", "run `x {benchmark}`", "run \"$(x {benchmark})\"", "cat <<E\n{benchmark}\nE"]
    {
        assert_has(&problem(&format!("repro = '''{template}'''")), "{benchmark} cannot be quoted safely");
    }
    assert_has(&problem("repro = \"run '{benchmark}\""), "a quote is never closed");
}

#[test]
fn a_missing_template_or_value_is_explained() {
    assert_has(&Fixture::new().step("a", &[], [10.0, 12.0]).markdown(), "set `repro` under `[report]`");
    assert_has(&with_repro("run {config.gc}", "a"), "needs `{config.gc}`, which this series lacks");
}

#[test]
fn an_unknown_placeholder_names_the_known_ones() {
    assert_has(
        &problem("repro = 'run {name}'"),
        "[report] repro: unknown placeholder {name}; the known ones are {benchmark}, ",
    );
    assert_has(
        &problem("link = [{ name = 'T', url = 'https://t.test/{sha}' }]"),
        "\"T\": unknown placeholder {sha}",
    );
}

#[test]
fn links_are_web_addresses_with_encoded_values() {
    assert_has(&problem("link = [{ name = 'T', url = '{benchmark}' }]"), "must start with https://");
    let settings = "link = [{ name = 'T', url = 'https://t.test/?q={benchmark}' }, { name = 'U', url = 'https://u.test/{config.gc}' }]";
    let markdown = Fixture::new().settings(settings).step("a&b=(ü) #1", &[], [10.0, 12.0]).markdown();
    assert_has(&markdown, "[T](https://t.test/?q=a%26b%3D%28%C3%BC%29%20%231)");
    assert!(!markdown.contains("u.test"), "the series has no such config");
}
