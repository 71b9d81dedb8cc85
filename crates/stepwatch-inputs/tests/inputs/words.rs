//! Spelling.

use std::collections::{BTreeSet, HashSet};

use stepwatch_inputs::{ErrorKind, Random, Strings, Weights, Words};

use crate::lexer::KEYWORDS;
use crate::{even, identifiers, sorted};

fn spelled(count: u64, words: &Words) -> Vec<String> {
    Strings::new(count, words).unwrap().generate(&mut Random::from_seed(1))
}

#[test]
fn a_length_can_be_used_up_to_its_last_word() {
    for (length, all) in [(1, 52), (2, 52 * 63), (3, 52 * 63 * 63)] {
        // The last two are no identifiers anyway, and so take no room.
        let words = identifiers([length]).avoid(KEYWORDS).avoid(["1a", "é"]).unique(true);
        let available = all - KEYWORDS.iter().filter(|keyword| keyword.len() == length).count();
        let distinct: HashSet<_> = spelled(available as u64, &words).into_iter().collect();
        assert_eq!(distinct.len(), available);
        assert!(KEYWORDS.iter().all(|&keyword| !distinct.contains(keyword)));
        assert_eq!(Strings::new(available as u64 + 1, &words).unwrap_err().kind(), ErrorKind::TooFewWords);
    }
}

#[test]
fn words_are_unique_and_within_any_alphabet() {
    let ascii: String = (0..128_u8).map(char::from).collect();
    for (alphabet, lengths) in [("ab", 9..=70), ("0123456789", 3..=20), (&ascii, 2..=12), ("x", 0..=299)] {
        let count = if alphabet.len() == 1 { 300 } else { 5000 };
        let words = spelled(count, &Words::new(even(lengths), alphabet).unique(true));
        assert_eq!(words.iter().collect::<HashSet<_>>().len() as u64, count);
        assert_eq!(words.concat().chars().collect::<BTreeSet<_>>(), alphabet.chars().collect());
    }
}

#[test]
fn a_length_listed_twice_is_still_unique() {
    let words = Words::new(Weights::histogram([(1, 1), (1, 1)]).unwrap(), "abcd").unique(true);
    assert_eq!(sorted(spelled(4, &words)), ["a", "b", "c", "d"]);
}

#[test]
fn a_length_that_runs_out_repeats_evenly() {
    assert_eq!(sorted(spelled(6, &Words::new(even([1]), "abc").avoid(["b"]))).concat(), "aaaccc");
}

#[test]
fn every_place_in_a_word_takes_every_character_about_equally() {
    let words = spelled(6300, &identifiers([20]));
    for place in 0..20 {
        let characters = sorted(words.iter().map(|word| word.as_bytes()[place]));
        let counts: Vec<_> = characters.chunk_by(u8::eq).map(<[u8]>::len).collect();
        assert_eq!(counts.len(), if place == 0 { 52 } else { 63 });
        assert!(counts.iter().all(|count| (55..=175).contains(count)), "{counts:?}");
    }
}
