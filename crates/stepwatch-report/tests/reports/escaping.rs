//! Awkward text goes into every field that a user controls, and the result is really parsed.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use stepwatch_model::{MachineChange, Unit};
use stepwatch_report::wording::printable;

use crate::fixture::{Fixture, RANGE, fenced};

/// Each contains `zz`, by which the tests find it again.
pub const AWKWARD: [&str; 18] = [
    "zz|b",
    r"zz\|b\",
    "`zz` ``b```",
    "<img src=zz onerror=alert(1)>",
    "</script></summary></details><zz>",
    "@zz",
    "zz#12",
    "GH-12zz",
    "$zz$",
    "a\n\n# zz\r\n/close",
    "a\n```\n@zz",
    "[zz](https://zz.test)",
    "https://zz.test",
    "**zz** _zz_ ~~zz~~",
    "&lt;zz&amp;",
    "<!-- zz",
    "\"zz\u{0}\u{1b}[2J\u{ffff}]]>",
    " @zz ",
];

fn everywhere(text: &str, settings: &str) -> Fixture {
    let mut fixture = Fixture::with_commits(|index| (format!("{text}{index}"), None))
        .settings(settings)
        .step(text, &[(text, text)], [10.0, 12.0])
        .step(&format!("{text}/b"), &[("os", text)], [10.0, 11.0]);
    fixture.history.commits.details_mut(RANGE.first_bad).subject = Some(text.into());
    for series in &mut fixture.history.series {
        series.key.metric = text.into();
        series.key.branch = Some(text.into());
        series.unit = Unit::Other(text.into());
    }
    for change in &mut fixture.findings.changes {
        change.checks[0].detail = format!("{text} is {text}.");
        change.machine = Some(MachineChange { fact: text.into(), from: text.into(), to: text.into() });
    }
    fixture
}

const TEMPLATES: &str =
    "repro = 'run {benchmark}'\nlink = [{ name = 'T', url = 'https://t.test/{benchmark}' }]";

fn events(markdown: &str) -> Vec<Event<'_>> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH)
        .collect()
}

/// The page's blocks and emphasis, which no text may add to or take from.
fn structure(markdown: &str) -> Vec<TagEnd> {
    let end = |event| if let Event::End(end) = event { Some(end) } else { None };
    events(markdown).into_iter().filter_map(end).filter(|end| *end != TagEnd::Link).collect()
}

#[test]
fn no_text_changes_the_structure_of_the_markdown() {
    let expected = structure(&everywhere("plain", TEMPLATES).markdown());
    for text in AWKWARD {
        // A slash puts a name in a group, and so in a table of its own.
        if !text.contains(['/', '.', '[', '<']) {
            assert_eq!(structure(&everywhere(text, TEMPLATES).markdown()), expected, "{text:?}");
        }
    }
}

#[test]
fn text_that_could_act_appears_only_as_code() {
    for text in AWKWARD {
        let markdown = everywhere(text, TEMPLATES).markdown();
        let mut in_block = false;
        for event in events(&markdown) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_block = true,
                Event::End(TagEnd::CodeBlock) => in_block = false,
                Event::Start(Tag::Link { dest_url, .. }) => {
                    let ours = ["https://forge.test/", "https://t.test/", "../all%20graphs.html"];
                    assert!(ours.iter().any(|start| dest_url.starts_with(start)), "{text:?}: {dest_url}");
                }
                Event::Text(prose) if !in_block => {
                    assert!(!prose.contains(['@', '#', '$', '<', '`', '|']), "{text:?}: {prose}");
                    assert!(!prose.contains("GH-") && !prose.contains("://"), "{text:?}: {prose}");
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    let ours = ["details", "summary", "code", "b", "sub"];
                    for tag in html.split('<').skip(1) {
                        let name = tag.trim_start_matches('/').split('>').next().unwrap();
                        assert!(ours.contains(&name), "{text:?}: {html}");
                    }
                }
                Event::InlineMath(math) | Event::DisplayMath(math) => panic!("{text:?} became math: {math}"),
                _ => {}
            }
        }
        assert_eq!(markdown.matches("\n<details>\n").count(), 3, "{text:?}");
        assert!(!markdown.contains("\n/close"));
    }
}

#[test]
fn a_name_reads_back_whole_from_its_table_cell() {
    for text in AWKWARD {
        let markdown = everywhere(text, "").markdown();
        let row =
            [Event::Start(Tag::TableRow), Event::Start(Tag::TableCell), Event::Code(printable(text).into())];
        assert!(events(&markdown).windows(3).any(|events| events == row), "{text:?} in:\n{markdown}");
    }
}

#[test]
fn graphs_stay_well_formed_and_show_the_name_as_text() {
    for text in AWKWARD {
        let svg = everywhere(text, "").files().remove(1).contents;
        let document = roxmltree::Document::parse(&svg).unwrap();
        let ours = ["svg", "title", "style", "rect", "text", "g", "path", "polyline"];
        let mut elements = document.descendants().filter(|node| node.is_element());
        assert!(elements.all(|node| ours.contains(&node.tag_name().name())), "{text:?}");
        assert!(document.descendants().any(|node| node.text() == Some(&printable(text))), "{text:?}");
    }
}

#[test]
fn mermaid_source_holds_no_users_text() {
    for text in AWKWARD {
        let source = fenced(&everywhere(text, "graph = 'mermaid'").markdown(), "mermaid");
        assert!(source.contains("xychart-beta") && !source.contains("zz"), "{source}");
    }
}

#[test]
fn the_html_pages_data_cannot_end_its_element() {
    for text in AWKWARD {
        let html = everywhere(text, "").html();
        assert_eq!(html.matches("</script>").count(), 2, "{text:?}");
        assert!(!html.contains("<!--"), "{text:?}");
        assert_eq!(crate::html::data(&html)["series"][0]["benchmark"], printable(text));
    }
}
