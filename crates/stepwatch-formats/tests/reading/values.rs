//! Numbers, their marks and their units.

use stepwatch_formats::DecimalMark;

use super::*;

fn table(values: &[&str]) -> String {
    values.iter().fold("benchmark\tvalue\n".into(), |table, value| format!("{table}a\t{value}\n"))
}

fn values(reading: &Reading) -> &[f64] {
    &reading.history.series[0].samples.values
}

#[test]
fn absent_values_are_counted_and_zero_is_data() {
    let reading = read(table(&["0", "NaN", "-3", "N/A", "inf", "", "\u{2212}1.5"]));
    assert_eq!(values(&reading), [0.0, -3.0, -1.5]);
    assert_noted(&reading, "skipped 4 values (empty, NaN or infinite), the first on line 3");
    assert_rejected(table(&["1", "12abc"]), Some(3), "`12abc` in column `value` is not a number");
    assert_rejected(table(&["1e308 s"]), Some(2), "too large");
}

#[test]
fn any_value_settles_the_decimal_mark() {
    assert_eq!(values(&read(table(&["1,234", "987", "1,234.5"]))), [1234.0, 987.0, 1234.5]);
    assert_eq!(values(&read(table(&["1,234", "0,5", "2.345"]))), [1.234, 0.5, 2345.0]);
    assert_eq!(values(&read(table(&["1.234", "2.345"]))), [1.234, 2.345]);

    let mut cells = vec!["1.001"; 50_000];
    cells.push("2,5");
    assert_eq!(values(&read(table(&cells)))[..2], [1001.0, 1001.0]);
}

#[test]
fn an_unsettled_mark_needs_the_flag() {
    let doubtful = table(&["987", "1,234"]);
    assert_rejected(
        &doubtful,
        Some(3),
        "`1,234` is ambiguous, and no other value settles it; pass `--decimal comma`",
    );
    assert_rejected(table(&["1.5", "1,234", "2,5"]), Some(3), "line 2 has `1.5` and line 4 has `2,5`");
    assert_noted(&read("benchmark;value\na;1.234\n"), "pass `--decimal comma`");

    let with = |mark| ReadOptions { decimal: Some(mark), ..ReadOptions::default() };
    assert_eq!(values(&read_with(&doubtful, &with(DecimalMark::Point)).unwrap()), [987.0, 1234.0]);
    assert_eq!(values(&read_with(&doubtful, &with(DecimalMark::Comma)).unwrap()), [987.0, 1.234]);
    let error = read_with(table(&["12.5"]), &with(DecimalMark::Comma)).unwrap_err();
    assert!(error.message.contains("`12.5` contradicts `--decimal comma`"));
}

#[test]
fn units_are_converted_wherever_they_are_written() {
    for table in [
        "benchmark,commit,value,unit\na,c1,1.5,ms\na,c2,900,µs\n",
        "benchmark,commit,value\na,c1,1.5 ms\na,c2,900us\n",
        "benchmark,commit,Value (ms)\na,c1,1.5\na,c2,900 us\n",
        "benchmark,commit,time_us\na,c1,1500\na,c2,900\n",
        "benchmark,commit,value\n,,us\na,c1,1500\na,c2,900\n",
        "commit,a [us]\nc1,1500\nc2,900\n",
    ] {
        assert_eq!(show(&read(table)), ["a time ns: c1=1500000 c2=900000"], "{table}");
    }
    assert_rejected(
        "benchmark,value,unit\nb,1,KiB\na,1,ms\na,2,KiB\n",
        Some(4),
        "give each its own `metric`",
    );
}

#[test]
fn direction_follows_the_unit_unless_the_table_says() {
    let reading = read(
        "benchmark,commit,metric,value,unit,better,exact\n\
         a,c1,Instructions Retired,5,,,\n\
         a,c1,size,2,KiB,,TRUE\n\
         a,c1,speed,3,MB/s,,\n\
         a,c1,throughput,4,,,\n\
         a,c1,Wall time,1,s,,\n\
         b,c1,errors,6,1/s,Lower,no\n\
         b,c1,score,7,points,higher is better,\n",
    );
    assert_eq!(
        show(&reading),
        [
            "a instructions: c1=5",
            "a size B exact: c1=2048",
            "a speed B/s higher: c1=3000000",
            "a throughput: c1=4",
            "a time ns: c1=1000000000",
            "b errors ops/s: c1=6",
            "b score points higher: c1=7",
        ]
    );
    assert_rejected("benchmark,value,better\na,1,lower\na,2,higher\n", Some(3), "one direction");
    assert_rejected("benchmark,value,better\na,1,faster\n", Some(2), "write `lower` or `higher`");
    assert_rejected("benchmark,value,exact\na,1,maybe\n", Some(2), "write `true` or `false`");
}

#[test]
fn a_name_that_spells_a_rate_is_better_when_higher_unless_the_table_says_otherwise() {
    let reading = read(
        "benchmark,commit,metric,value,unit,better\n\
         a,c1,bytes_per_second,1,,\n\
         a,c1,errors_per_sec,2,,\n\
         a,c1,gflops,3,,\n\
         a,c1,pause/s,4,ms,\n\
         a,c1,retries/s,5,,\n\
         a,c2,retries/s,6,,lower\n",
    );
    assert_eq!(
        show(&reading),
        [
            "a bytes_per_second higher: c1=1",
            "a errors_per_sec: c1=2",
            "a gflops higher: c1=3",
            "a pause/s ns: c1=4000000",
            "a retries/s: c1=5 c2=6",
        ]
    );
    assert_noted(
        &reading,
        "2 series whose name spells a rate, such as `bytes_per_second`; a `better` column",
    );
    for table in
        ["commit,Requests/sec,ops_per_sec\nc1,1,2\n", "benchmark,commit,ops/s,ops_per_sec\na,c1,1,2\n"]
    {
        let shown = show(&read(table));
        assert!(shown[0].ends_with(" higher: c1=1") && shown[1].ends_with(" higher: c1=2"), "{shown:?}");
    }
}
