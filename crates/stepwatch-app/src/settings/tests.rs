use super::*;

const EVERY_TABLE: &str = r#"rules = "autofiler"

[source]
url = "git@example.com:acme/widget.git"
path = "."
branch = "trünk"

[[policy]]
match = "Parse.*"
threshold = "10%"

[machine]
facts = ["host"]

[forge]
kind = "gitea"
api = "http://127.0.0.1:3000/api/v1"
repository = "acme/widget"

[[area]]
match = "System.Collections.*"
labels = ["area-System.Collections"]
owners = ["acme/collections"]
"#;

fn parse(bytes: &[u8]) -> Result<Settings, SettingsError> {
    let file = Path::new(FILE_NAME);
    Settings::parse(&decode(bytes, file)?, file.to_owned())
}

#[test]
fn every_table_is_read_however_the_file_was_saved() {
    let with_bom = format!("\u{feff}{}", EVERY_TABLE.replace('\n', "\r\n"));
    let little_endian: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let decomposed = EVERY_TABLE.replace('ü', "u\u{308}");
    for bytes in
        [EVERY_TABLE.as_bytes(), decomposed.as_bytes(), with_bom.as_bytes(), &little_endian, &big_endian]
    {
        let settings = parse(bytes).unwrap();
        assert_eq!(settings.rules, Rules::Autofiler);
        assert_eq!(settings.source.url.as_deref(), Some("https://example.com/acme/widget"));
        assert_eq!(settings.source.branch.as_deref(), Some("trünk"));
        assert_eq!(settings.source_path_line, Some(5));
        assert_eq!(settings.analysis.policy.len(), 1);
        assert_eq!(settings.analysis.machine.facts, ["host"]);
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_way_out() {
    let long_pattern = format!("[[policy]]\nmatch = '{}'\n", "?*".repeat(200_000));
    let cases: &[(&[u8], &str)] = &[
        (long_pattern.as_bytes(), "line 2: a pattern has at most 10000 bytes"),
        (b"[sorce]\n", "line 1: unknown key `sorce`; did you mean `source`?"),
        (b"[source]\n\nURL = 'x'\n", "line 3: unknown key `URL`; did you mean `url`?"),
        (b"[[policy]]\ntreshold = '5%'\n", "line 2: unknown key `treshold`; did you mean `threshold`?"),
        (b"[machine]\nfact = []\n", "line 2: unknown key `fact`; did you mean `facts`?"),
        (b"[[area]]\nlabel = []\n", "line 2: unknown key `label`; did you mean `labels`?"),
        (b"[forge]\ntoken = 'x'\n", "(known here: kind, api, repository, authors)"),
        (b"[forge]\nkind = 'GitHub'\n", "line 2: unknown value `GitHub`; did you mean `github`?"),
        (b"rules = 'autofiller'\n", "line 1: unknown value `autofiller`; did you mean `autofiler`?"),
        (b"\n[policy]\nhold = 1\n", "line 2: there can be several of this table, so write `[[policy]]`"),
        (b"[[policy]]\nthreshold = 5\n", "line 2: expected a percentage"),
        (b"[[area]]\nlabels = 'a'\n", "line 2: invalid type: string \"a\", expected a list"),
        (b"[source]\nurl = 'widget'\n", "line 2: expected the repository's web address"),
        (b"[[policy]]\nhold = -1\n", "expected a whole number of 0 or more"),
        (b"\n[report]\nrepro = 'run {nonsense}'\n", "line 2: [report] repro"),
        (b"\nrules = \n", "line 2: "),
        (b"\n# caf\xe9\n", "line 2: this is not UTF-8 text"),
    ];
    for (bytes, expected) in cases {
        let message = parse(bytes).unwrap_err().to_string();
        assert!(message.starts_with("stepwatch.toml, line ") && message.contains(expected), "{message}");
    }
}
