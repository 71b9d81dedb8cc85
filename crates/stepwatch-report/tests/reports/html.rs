//! What the page's script makes of this data is checked in a browser, by `scripts/check_pages.py`.

use std::io;

use serde_json::{Value, json};

use crate::fixture::Fixture;

pub fn data(html: &str) -> Value {
    let (_, rest) = html.split_once("id=\"data\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn actionable_changes_come_first_and_then_the_largest() {
    let mut fixture = Fixture::new()
        .step("a", &[], [10.0, 11.0])
        .step("b", &[], [10.0, 30.0])
        .step("c", &[], [10.0, 5.0])
        .series("d", "time", &[], [10.0, 10.0]);
    fixture.findings.changes[1].checks[0].passed = false;
    let data = data(&fixture.html());
    let order: Vec<_> = data["changes"].as_array().unwrap().iter().map(|change| &change["series"]).collect();
    assert_eq!(json!(order), json!([2, 0, 1]));
    assert_eq!(data["scope"], "4 series over 40 commits; 3 changes, 2 actionable");
}

#[test]
fn the_page_refers_to_no_other_file() {
    let html = Fixture::new().step("a", &[], [10.0, 11.0]).html();
    assert!(html.contains("default-src 'none'"));
    for reference in [" src=", "@import", "url(", "href=\"http", "fetch("] {
        assert!(!html.contains(reference), "{reference}");
    }
}

#[test]
fn a_failed_write_is_reported() {
    let mut too_small = [0; 100];
    let error = Fixture::new().report().write_html(&mut too_small.as_mut_slice()).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::WriteZero);
}
