//! Impossible requests.

use std::fmt::Debug;

use stepwatch_inputs::ErrorKind::{self, *};
use stepwatch_inputs::{Error, Items, Strings, Tokens, Weights, Words};

use crate::{even, identifiers};

#[track_caller]
fn check(result: Result<impl Debug, Error>, kind: ErrorKind, expected: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind);
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn distributions() {
    check(Weights::even(3..3), Empty, "at least one value");
    check(Weights::new([(1, 0.0), (2, 0.0)]), Empty, "above 0");
    check(Weights::histogram([(1, 0)]), Empty, "above 0");
    check(even(2..=9).clip(10..), Empty, "no value lies in 10..; the values run from 2 to 9");
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        check(Weights::new([(1, 1.0), (2, weight)]), Weight, &format!("number 2 is {weight}"));
        check(Weights::percentages([(1, weight)]), Percentages, "from 0 to 100");
    }
    check(Weights::percentages([(1, 33.3), (2, 66.6)]), Percentages, "99.9, not 100; add 0.1");
    check(Items::mix(1, [(&even([1]), 60.0), (&even([2]), 60.0)]), Percentages, "take off 20");
}

#[test]
fn sizes() {
    check(Weights::even(0..=u64::MAX), TooLarge, "at most 16777216");
    check(Items::new(u64::MAX, &even([1])), TooLarge, "at most 250000000");
    check(Strings::new(1000, &identifiers([usize::MAX])), TooLarge, "at most 2000000000");
    check(Strings::new(200_000_000, &identifiers([100])), TooLarge, "about 20000000 items");
    let spaced = Tokens::builder(200_000_000).symbols(&even(["+"]), 100.0).separator(&" ".repeat(99));
    check(spaced.build(), TooLarge, "bytes");
}

#[test]
fn words() {
    let unique = identifiers(1..=2).avoid(["x"]).unique(true);
    check(Strings::new(200, &unique), TooFewWords, "100 unique words of length 1 are needed, but only 51");
    check(Strings::new(2, &identifiers([0]).unique(true)), TooFewWords, "only 1 exist");
    check(Strings::new(1, &identifiers([0]).avoid([""])), TooFewWords, "length 0");
    check(Strings::new(1, &Words::new(even([2]), "a").avoid(["aa"])), TooFewWords, "to be avoided");
    check(Strings::new(1, &Words::new(even([2]), "")), Alphabet, "empty");
    check(Strings::new(1, &identifiers([2]).first_characters("é")), Alphabet, "ASCII");
}

#[test]
fn streams() {
    let keywords = Tokens::builder(9).keywords(&even(["if"]), 100.0);
    check(Tokens::builder(9).build(), Percentages, "add 100");
    check(keywords.clone().symbols(&even(["+"]), 1.0).build(), Percentages, "take off 1");
    for (builder, expected) in [
        (keywords.clone().symbols(&even(["if"]), 0.0), "both"),
        (keywords.clone().symbols(&even(["+ +"]), 0.0), "not one token"),
        (keywords.clone().symbols(&even([""]), 0.0), "not one token"),
        (keywords.clone().identifiers(&identifiers(0..3), 0.0), "at 1"),
        (keywords.clone().identifiers(&Words::new(even([3]), "a b"), 0.0), "white space"),
        (keywords.clone().separator(""), "no separator"),
        (keywords.clone().separator(","), "no separator"),
        (keywords.clone().tokens_per_line(0), "1 or more"),
    ] {
        check(builder.build(), Token, expected);
    }
}
