//! No seed changes what an input holds.

use proptest::prelude::*;
use stepwatch_inputs::{Random, Strings, Tokens};

use crate::lexer::{KEYWORDS, Kind, lex};
use crate::{cases, even, identifiers, seeded, sorted};

/// Lexes one run, checks it against the stated totals, and gives its tokens without their order.
#[track_caller]
fn contents(plan: &Tokens, seed: u64) -> Vec<String> {
    let text = plan.generate(&mut Random::from_seed(seed));
    let mut tokens = Vec::new();
    lex(&text, &mut tokens);
    let of_kind = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    let kinds = [Kind::Keyword, Kind::Symbol, Kind::Identifier].map(of_kind);
    assert_eq!(kinds.map(|it| it as u64), [plan.keywords(), plan.symbols(), plan.identifiers()]);
    let totals = [text.len(), tokens.len(), text.matches('\n').count()];
    assert_eq!(totals.map(|it| it as u64), [plan.bytes(), plan.count(), plan.lines()]);
    sorted(tokens.iter().map(|token| text[token.start..token.end].to_owned()))
}

#[test]
fn a_thousand_seeds_give_the_same_tokens_and_bytes() {
    let plan = Tokens::builder(333)
        .keywords(&even(KEYWORDS), 12.5)
        .symbols(&cases::symbols().unwrap(), 41.0)
        .identifiers(&identifiers(1..=9).unique(true), 46.5)
        .tokens_per_line(7)
        .build()
        .unwrap();
    let expected = contents(&plan, 0);
    assert_eq!(expected.len(), 333);
    (1..=1000).for_each(|seed| assert_eq!(contents(&plan, seed), expected));
}

#[test]
fn a_thousand_seeds_give_the_same_strings() {
    let plan = Strings::new(101, &identifiers(0..=6).avoid(KEYWORDS)).unwrap();
    let contents = |seed| sorted(plan.generate(&mut Random::from_seed(seed)));
    let expected = contents(0);
    assert_eq!((expected.len() as u64, expected.concat().len() as u64), (plan.count(), plan.bytes()));
    (1..=1000).for_each(|seed| assert_eq!(contents(seed), expected));
}

#[test]
fn each_case_of_the_example_lexes_back() {
    for case in cases::all().unwrap() {
        let plan = case.plan(9000).unwrap();
        assert_eq!(contents(&plan, 1), contents(&plan, 2), "{}", case.name);
    }
}

#[test]
fn long_tokens_and_wide_separators_survive_several_piles() {
    let lengths =
        stepwatch_inputs::Weights::histogram([(1, 2000), (32, 9), (33, 9), (254, 1), (255, 1), (999, 1)]);
    let words = stepwatch_inputs::Words::identifiers(lengths.unwrap());
    for (separator, per_line) in [(" ", 1), ("\t      ", 2), ("   ", u64::MAX)] {
        let builder = Tokens::builder(17_000).identifiers(&words, 100.0).keywords(&even(KEYWORDS), 0.0);
        let plan = builder.separator(separator).tokens_per_line(per_line).build().unwrap();
        assert_eq!(contents(&plan, 1), contents(&plan, 2));
    }
}

#[test]
fn listed_tokens_may_be_any_text() {
    let plan = Tokens::builder(4)
        .keywords(&even(["für", "もし"]), 50.0)
        .symbols(&even(["→"]), 50.0)
        .build()
        .unwrap();
    let text = plan.generate(&mut Random::from_seed(1));
    assert_eq!(sorted(text.split_whitespace()), ["für", "→", "→", "もし"]);
    assert_eq!(text.len() as u64, plan.bytes());
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_request_keeps_its_totals(
        count in 0..120_u64,
        (keywords, symbols) in (0..=50_u32, 0..=50_u32),
        (least, span) in (1..40_usize, 0..9_usize),
        (spaces, per_line) in (1..7_usize, 1..20_u64),
        seeds: [u64; 2],
    ) {
        let plan = Tokens::builder(count)
            .keywords(&even(KEYWORDS), keywords.into())
            .symbols(&cases::symbols().unwrap(), symbols.into())
            .identifiers(&identifiers(least..=least + span), (100 - keywords - symbols).into())
            .separator(&" ".repeat(spaces))
            .tokens_per_line(per_line)
            .build()
            .unwrap();
        prop_assert_eq!(plan.count(), count);
        prop_assert!((plan.keywords() * 100).abs_diff(count * u64::from(keywords)) < 100);
        prop_assert!((plan.symbols() * 100).abs_diff(count * u64::from(symbols)) < 100);
        prop_assert_eq!(contents(&plan, seeds[0]), contents(&plan, seeds[1]));
    }
}
