//! Whether a text is a history table, judged by its start.

use super::columns::Column;
use super::header::DELIMITERS;
use super::names;
use super::records::Records;
use crate::text::is_among;

/// How far down a header is looked for. Further down it could be a table that a log quotes.
const TITLE_ROWS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likelihood {
    /// It is JSON or markup.
    Impossible,
    Unlikely,
    /// It starts with rows of equal width, as some harnesses' output does too.
    Likely,
    /// Its header has names that no harness writes.
    Certain,
}

pub(crate) fn likelihood(head: &str) -> Likelihood {
    if is_json_or_markup(head) {
        return Likelihood::Impossible;
    }
    let of_delimiter = |delimiter| {
        let records = Records::split(head.into(), delimiter);
        (0..records.len().min(TITLE_ROWS)).map(|row| as_header(&records, row)).max()
    };
    DELIMITERS.into_iter().filter_map(of_delimiter).max().unwrap_or(Likelihood::Unlikely)
}

fn as_header(records: &Records, row: usize) -> Likelihood {
    let header = records.get(row);
    let words: Vec<_> = header.cells().map(Column::word_of).collect();
    let has = |list| words.iter().any(|word| is_among(word, list));
    if header.width() < 2 {
        Likelihood::Unlikely
    } else if has("benchmark") && has("value")
        || !has("method")
            && (has("commit") || is_among(&words[0], names::COMMIT) || is_among(&words[0], names::TIME))
    {
        Likelihood::Certain
    } else if words.iter().any(|word| names::has_role(word))
        && records.iter().nth(row + 1).is_none_or(|below| below.width() == header.width())
    {
        Likelihood::Likely
    } else {
        Likelihood::Unlikely
    }
}

fn is_json_or_markup(head: &str) -> bool {
    let mut text = head.trim_start();
    while text.starts_with("```") || text.starts_with("//") {
        text = text.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
    }
    let opens_list =
        text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[', ']']));
    opens_list || text.starts_with(['{', '<'])
}
