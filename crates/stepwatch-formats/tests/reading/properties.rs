//! What holds for any input. The cases are seeded, so a failure repeats.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use stepwatch_model::Timestamp;

use super::*;

const STARTS: &[&str] = &[
    "",
    "benchmark,commit,time,value,unit,os,x\na,c1,2024-01-01,1,ms,l,1\n",
    "date;a;b (ms)\n13.01.2024;1,5;2\n",
    "benchmark\tvalue\tbetter\n",
    "window.BENCHMARK_DATA = {\"entries\":{\"s\":[{\"commit\":{\"id\":\"a\"},\"tool\":\"go\",\"benches\":[{\"name\":\"n\",\"value\":",
    "{\"commit_hash\":\"a\",\"date\":1e300,\"results\":{\"time_a\":",
];

const PIECES: &str = ",~,~,~;~;~\t~|~\n~\n~\r~\"~ ~\u{a0}~\u{feff}~\0~é~\u{2212}~#~(~)~-~+~.~:~/~e~T~Z~0~1~12~234~1e308~\
                      99999999999999999999~2024-01-31~01/02/2024~0000-01-01~9999-12-31 24:00:60-23:59~Jan~PM~ms~MB/s~NaN~\
                      Total~abcdef1~value~commit~time~sep=~config.~{~}~[~]~null~1}]}]}}~}}";

/// Rows of benchmark, commit and value in hundredths.
fn rows() -> impl Strategy<Value = Vec<(&'static str, i64, i64)>> {
    let name = select(&["a", "b, c", "d;\"e\"", "é f", "g\nh"][..]);
    prop::collection::vec((name, 0..40_i64, -99_999_999..99_999_999_i64), 1..30)
}

#[derive(Debug, Clone)]
struct Style {
    delimiter: &'static str,
    line_end: &'static str,
    padding: &'static str,
    /// The decimal mark, and what separates thousands.
    marks: (&'static str, &'static str),
    date: &'static str,
    title: &'static str,
    quote_all: bool,
}

const PLAIN: Style = Style {
    delimiter: ",",
    line_end: "\n",
    padding: "",
    marks: (".", ""),
    date: "%FT%TZ",
    title: "",
    quote_all: false,
};

prop_compose! {
    fn styles()(
        delimiter in select(&[",", ";", "\t"][..]),
        line_end in select(&["\n", "\r\n", "\r", "\n\n"][..]),
        padding in select(&["", " "][..]),
        marks in select(&[(".", ""), (",", ""), (".", ","), (",", "."), (",", "\u{a0}")][..]),
        date in select(&["%FT%TZ", "%F %R", "%s", "%s000", "%a, %d %b %Y %T +0000", "%b %-d, %Y %-I:%M %p"][..]),
        title in select(&["", "\u{feff}", "Results, nightly\n\n", "# exported 2024-01-31\n"][..]),
        quote_all in any::<bool>(),
    ) -> Style {
        Style { delimiter, line_end, padding, marks, date, title, quote_all }
    }
}

impl Style {
    fn write(&self, rows: &[(&str, i64, i64)]) -> String {
        let mut table = self.title.to_owned() + &self.line(["benchmark", "commit", "time", "value"]);
        for &(name, commit, hundredths) in rows {
            let time = Timestamp::from_second(1_700_000_040 + commit * 500_040).unwrap().strftime(self.date);
            table += &self.line([name, &format!("c{commit}"), &time.to_string(), &self.number(hundredths)]);
        }
        table
    }

    fn number(&self, hundredths: i64) -> String {
        let (sign, size) = (if hundredths < 0 { "-" } else { "" }, hundredths.abs());
        let whole = match size / 100 {
            small @ ..1000 => small.to_string(),
            large => format!("{}{}{:03}", large / 1000, self.marks.1, large % 1000),
        };
        format!("{sign}{whole}{}{:02}", self.marks.0, size % 100)
    }

    fn line(&self, cells: [&str; 4]) -> String {
        let cells = cells.map(|cell| {
            let needs_quotes = self.quote_all || cell.contains(self.delimiter) || cell.contains(['"', '\n']);
            let cell = if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.into() };
            format!("{0}{cell}{0}", self.padding)
        });
        cells.join(self.delimiter) + self.line_end
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_input_gives_a_sound_history_or_an_error(
        start in select(STARTS),
        pieces in prop::collection::vec(select(PIECES.split('~').collect::<Vec<_>>()), 0..24),
        bytes in prop::collection::vec(any::<u8>(), 0..2),
    ) {
        match read_with([start.as_bytes(), pieces.concat().as_bytes(), &bytes].concat(), &ReadOptions::default()) {
            Err(error) => prop_assert!(error.place.file.ends_with("input")),
            Ok(reading) => for samples in reading.history.series.iter().map(|series| &series.samples) {
                prop_assert!(!samples.values.is_empty() && samples.values.iter().all(|value| value.is_finite()));
                prop_assert!(samples.commits.is_sorted() && samples.commits.len() == samples.values.len());
            },
        }
    }

    #[test]
    fn equivalent_spellings_read_the_same(rows in rows(), style in styles()) {
        let plain = read(PLAIN.write(&rows)).history;
        prop_assert_eq!(plain.series.iter().map(|series| series.samples.values.len()).sum::<usize>(), rows.len());
        prop_assert_eq!(read(style.write(&rows)).history, plain);
    }

    #[test]
    fn numbers_and_times_are_read_exactly(digits in 0..10_i64.pow(15), places in 0..15_usize, second in 0..4_200_000_000_i64) {
        let value = format!("{:.places$}", digits as f64 / 10_f64.powi(places as i32));
        let time = Timestamp::from_second(second).unwrap();
        let reading = read(format!("benchmark,time,value\na,{time},{value}\n"));
        prop_assert_eq!(reading.history.series[0].samples.values[0], value.parse::<f64>().unwrap());
        prop_assert_eq!(commit_times(&reading), [time.to_string()]);
    }
}

#[test]
fn neither_threads_nor_the_order_of_rows_change_a_large_history() {
    let names = ["a", "b, c", "g\nh"];
    let by_commit: Vec<_> = (0..24_000).map(|row| (names[row as usize % 3], row / 3, row * 7)).collect();
    let mut by_series = by_commit.clone();
    by_series.sort_by_key(|&(name, commit, _)| (name, -commit));
    let read_on = |threads, rows| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| read(Style { line_end: "\r\n", ..PLAIN }.write(rows)).history)
    };
    let history = read_on(1, &by_commit);
    assert_eq!(history.series[2].samples.values[7_999], 1679.93);
    assert!(history == read_on(4, &by_series));
}
