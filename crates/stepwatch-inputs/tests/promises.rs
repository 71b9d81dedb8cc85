//! A program written against the first release, with what it printed. It is never edited, only added to.

use std::error::Error as StdError;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use stepwatch_inputs::{
    Error, ErrorKind, Items, Random, Strings, Text, Tokens, TokensBuilder, Weights, Words,
};

#[track_caller]
fn assert_kept(found: impl Debug, promised: &str) {
    assert_eq!(
        format!("{found:?}"),
        promised,
        "A promise is broken: a seed gives the same inputs in every release"
    );
}

/// FNV-1a, since the standard library's hash may change.
fn digest(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn tokens(count: u64) -> Result<Tokens, Error> {
    let builder: TokensBuilder = Tokens::builder(count)
        .keywords(&Weights::even(["fn", "let"])?, 20.0)
        .symbols(&Weights::percentages([(";", 75.0), ("->", 25.0)])?, 40.0)
        .identifiers(&Words::identifiers(Weights::histogram([(1, 9), (3, 2), (7, 1)])?.clip(2..)?), 40.0);
    builder.separator(" ").tokens_per_line(4).build()
}

#[test]
fn a_seed_gives_the_same_items() -> Result<(), Error> {
    let (small, large) = (Weights::even(1..=3)?, Weights::new([(100, 2.0), (200, 1.0)])?);
    let mut random = Random::from_seed(1);
    let items: Items<i32> = Items::new(8, &small)?;
    assert_kept(items.generate(&mut random), "[1, 1, 3, 2, 1, 3, 2, 3]");
    assert_kept(items.generate(&mut random), "[1, 1, 2, 3, 3, 2, 3, 1]");
    assert_kept(
        Items::mix(10, [(&small, 70.0), (&large, 30.0)])?.generate(&mut random),
        "[100, 1, 2, 1, 200, 2, 3, 2, 100, 3]",
    );
    Ok(())
}

#[test]
fn a_seed_gives_the_same_strings() -> Result<(), Error> {
    let mut random = Random::from_seed(u64::MAX);
    let identifiers = Words::identifiers(Weights::even([2, 5, 14])?);
    assert_kept(Strings::new(3, &identifiers)?.generate(&mut random), r#"["su", "breLq", "OzkB_d654V0o_V"]"#);
    let few = Words::new(Weights::even([2])?, "abc").first_characters("ab").avoid(["ab"]).unique(true);
    assert_kept(Strings::new(5, &few)?.generate(&mut random), r#"["ba", "bb", "aa", "bc", "ac"]"#);
    assert_kept(Strings::new(6, &few).unwrap_err().kind() == ErrorKind::TooFewWords, "true");
    Ok(())
}

#[test]
fn a_seed_gives_the_same_tokens() -> Result<(), Error> {
    let text: Text = tokens(10)?.generate(&mut Random::from_seed(7));
    assert_kept(text.as_str(), r#""pjw ; uW4 fn\n; ; let ->\nOlb GpcirkG\n""#);
    // A long stream is shuffled in another way.
    assert_kept(digest(&tokens(100_000)?.generate(&mut Random::from_seed(7))), "13576356718959402861");
    Ok(())
}

/// A private field can take these away, with no change to a signature.
#[test]
fn its_types_may_cross_threads() {
    fn name<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    name::<(Error, ErrorKind, Items<u8>, Random, Strings, Text, Tokens, TokensBuilder, Weights<u8>, Words)>();
    let error: Box<dyn StdError + Send + Sync> = Weights::<u8>::even([]).unwrap_err().into();
    assert_eq!(
        std::thread::spawn(move || error.downcast::<Error>().unwrap().kind()).join().unwrap(),
        ErrorKind::Empty
    );
}
