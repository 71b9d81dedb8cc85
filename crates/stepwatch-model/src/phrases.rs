//! Counts and lists as the messages of every crate put them.

use std::fmt::Display;

use crate::Labels;

/// `1 row`, `1322 rows`.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}

/// `a, b and c`.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items);
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// `a, b and 3 more`, with `most` of the items shown.
pub fn first_few<T>(items: impl IntoIterator<Item = T>, most: usize, show: impl Fn(T) -> String) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(show).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `arch=arm64, os=linux`.
pub fn labels(labels: &Labels) -> String {
    labels.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_any_length_read_as_prose() {
        let names = |count| ["a", "b", "c"].map(String::from).into_iter().take(count);
        assert_eq!([0, 1, 2, 3].map(|count| list(names(count))), ["", "a", "a and b", "a, b and c"]);
        assert_eq!(
            [0, 2, 3].map(|count| first_few(names(count), 2, |it| it)),
            ["", "a, b", "a, b and 1 more"]
        );
    }
}
