//! Which points there are, and their order.

use stepwatch_formats::DateOrder;
use stepwatch_model::CommitIndex;

use super::*;

/// A table without times, of series that list these commits.
fn listing(series: &[(&str, &str)]) -> Reading {
    let rows = series
        .iter()
        .flat_map(|(key, commits)| commits.split(' ').map(move |commit| format!("{key},{commit},1\n")));
    read(format!("benchmark,config.queue,commit,value\n{}", rows.collect::<String>()))
}

fn dated(dates: &[&str]) -> String {
    dates.iter().fold("benchmark,date,value\n".into(), |table, date| format!("{table}a,{date},1\n"))
}

#[test]
fn commits_go_by_time_and_ties_by_row() {
    let reading = read(
        "benchmark,commit,time,value\n\
         a,late,2024-01-03,1\na,x,2024-01-02,2\na,z,2024-01-02,3\na,late,2024-01-03,4\n\
         b,x,2024-01-02,5\nb,y,2024-01-02,6\nb,z,2024-01-02,7\nb,early,2024-01-01,8\nb,undated,,9\n",
    );
    assert_eq!(commit_ids(&reading), ["early", "undated", "x", "y", "z", "late"]);
    assert_eq!(show(&reading)[0], "a time: x=2 z=3 late=1 late=4");
}

#[test]
fn a_commit_with_several_times_keeps_the_earliest() {
    let reading =
        read("benchmark,commit,time,value\na,c1,2024-01-05,1\na,c2,2024-01-02,1\nb,c1,2024-01-01,1\n");
    assert_eq!(commit_ids(&reading), ["c1", "c2"]);
    assert_noted(&reading, "commit `c1` has more than one time");
}

#[test]
fn without_times_the_series_orders_are_merged() {
    assert_eq!(
        commit_ids(&listing(&[("a,", "p r t"), ("b,", "o p q r s t")])),
        ["o", "p", "q", "r", "s", "t"]
    );
    assert_eq!(commit_ids(&listing(&[("a,", "q r q r"), ("b,", "p q")])), ["p", "q", "r"]);
    assert_eq!(commit_ids(&listing(&[("a,", "p q r"), ("b,", "r q p")])), ["p", "q", "r"]);
    assert_eq!(commit_ids(&listing(&[("old,", "p q"), ("new,", "r s")])), ["p", "q", "r", "s"]);
    assert_eq!(commit_ids(&listing(&[("a,x", "9 12"), ("a,y", "10 11")])), ["9", "10", "11", "12"]);

    let queues = listing(&[("a,x", "o r u"), ("a,y", "p s"), ("a,z", "q t")]);
    assert_eq!(commit_ids(&queues), ["o", "p", "q", "r", "s", "t", "u"]);
    assert_noted(&queues, "add a `time` column");
}

#[test]
fn a_short_and_a_full_hash_are_one_commit() {
    let full = "1234567abcdef0123456789abcdef0123456789a";
    assert_eq!(commit_ids(&listing(&[("a,", "1234567 1234567ABC"), ("b,", full)])), [full]);
    assert_eq!(commit_ids(&listing(&[("a,", "1234567 12345678 abc abcdef1")])).len(), 4);

    let ambiguous = listing(&[("a,", "abcdef1 abcdef12 abcdef13")]);
    assert_eq!(commit_ids(&ambiguous).len(), 3);
    assert_noted(&ambiguous, "such as `abcdef1`");
}

#[test]
fn without_commits_each_time_or_row_is_a_point() {
    let times = dated(&["2024-01-01 13:00+01:00", "2024-01-01T11:00:00Z", "1704110400"]);
    assert_eq!(commit_ids(&read(times)), ["2024-01-01T11:00:00Z", "2024-01-01T12:00:00Z"]);
    assert_eq!(commit_ids(&read("Date,Time,a\n2024-01-01,1:30 PM,1\n")), ["2024-01-01T13:30:00Z"]);

    let rows: &[u8] = b"benchmark,value\na,1\nb,2\na,3\n";
    let twice = read_files(&[("1.csv", rows), ("2.csv", rows)], &ReadOptions::default()).unwrap();
    assert_eq!(show(&twice), ["a time: row 1=1 row 2=3 row 3=1 row 4=3", "b time: row 1=2 row 3=2"]);
}

#[test]
fn any_date_settles_the_order_of_day_and_month() {
    assert_eq!(commit_ids(&read(dated(&["01/02/2024", "1/13/2024"]))), ["2024-01-02", "2024-01-13"]);
    let mut dates = vec!["01.02.2024"; 50_000];
    dates.push("13.02.2024");
    assert_eq!(commit_times(&read(dated(&dates))), ["2024-02-01T00:00:00Z", "2024-02-13T00:00:00Z"]);
}

#[test]
fn an_unsettled_date_needs_the_flag() {
    let doubtful = dated(&["01/01/2024", "01/02/2024"]);
    assert_rejected(
        &doubtful,
        Some(3),
        "`01/02/2024` is ambiguous, and no other date settles it; pass `--date-order dmy`",
    );
    assert_rejected(
        dated(&["13/01/2024", "01/13/2024"]),
        Some(3),
        "another order than `13/01/2024` on line 2",
    );
    assert_rejected(
        dated(&["2024-01-01", "2024-02-30"]),
        Some(3),
        "`2024-02-30` in column `date` is not a date",
    );

    let options = ReadOptions { date_order: Some(DateOrder::Dmy), ..ReadOptions::default() };
    assert_eq!(commit_ids(&read_with(&doubtful, &options).unwrap()), ["2024-01-01", "2024-02-01"]);
    assert!(read_with(dated(&["01/13/2024"]), &options).unwrap_err().message.contains("`--date-order dmy`"));
}

#[test]
fn a_message_column_gives_the_subject() {
    let reading = read("commit,message,a\nc1,\"Cache the parser\n\nSigned-off-by: Kim\",1\n");
    assert_eq!(
        reading.history.commits.details(CommitIndex(0)).unwrap().subject.as_deref(),
        Some("Cache the parser")
    );
}
