use super::*;

#[test]
fn every_spelling_of_one_instant_agrees() {
    for text in [
        "2024-01-31T15:04:00Z",
        "2024-01-31 15:04",
        "2024-01-31t15:04:00.000z",
        "2024-01-31T20:34:00+05:30",
        "2024-01-31 10:04:00 -0500",
        "2024-01-31 16:04:00+01",
        "2024-01-31 15:04:00 +0000 UTC",
        "2024-01-31T16:04:00+01:00[Europe/Paris]",
        "2024/1/31 3:04 PM",
        "2024年1月31日 15:04",
        "20240131T150400Z",
        "20240131150400",
        "202401311504",
        "Wed, 31 Jan 2024 15:04:00 GMT",
        "Wed Jan 31 07:04:00 2024 -0800",
        "Wed Jan 31 10:04:00 EST 2024",
        "Wed Jan 31 2024 16:04:00 GMT+0100 (Central European Standard Time)",
        "January 31st, 2024 at 3:04\u{202f}pm",
        "31-Jan-24 15:04",
        "1706713440",
        "1706713440.0",
        "1706713440000",
        "1706713440000000",
        "1706713440000000000",
        "45322.627778",
        "45322,627778",
    ] {
        assert_eq!(parse_known(text), Some(1_706_713_440 * SECOND), "{text}");
    }
}

#[test]
fn dates_in_digits_keep_every_reading() {
    let days = |text, order| match parse(text, order) {
        Some(Parsed::ByOrder(times)) => times.map(|time| time.map_or(String::new(), |time| iso(time, true))),
        other => panic!("{text} gave {other:?}"),
    };
    assert_eq!(days("01/02/2024", None), ["2024-02-01", "2024-01-02", ""]);
    assert_eq!(days("31.01.24", None), ["2024-01-31", "", ""]);
    assert_eq!(days("1/31/99 12:00 AM", None), ["", "1999-01-31", ""]);
    assert_eq!(days("24-01-31", None), ["2031-01-24", "", "2024-01-31"]);
    assert_eq!(days("24/01/31", Some(DateOrder::Ymd))[2], "2024-01-31");
}

#[test]
fn other_text_is_no_date() {
    for text in [
        "",
        "12",
        "12.5",
        "1.2.3",
        "2024-02-30",
        "2024-01-31T25:00:00Z",
        "13/13/2024",
        "soon",
        "15:04",
        "1.70671E+12",
    ] {
        assert_eq!(parse(text, None), None, "{text}");
    }
}
