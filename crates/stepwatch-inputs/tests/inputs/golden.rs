//! What seeds give. Users are promised this for good: if one of these fails, mend the code, not the test.

use stepwatch_inputs::{Items, Random, Strings, Tokens, TokensBuilder, Weights};

use crate::{even, identifiers};

fn stream(count: u64, longest: usize) -> TokensBuilder {
    Tokens::builder(count)
        .keywords(&even(["if", "else", "fn"]), 20.5)
        .symbols(&Weights::new([(";", 0.7), ("->", 0.2), ("=", 0.1)]).unwrap(), 30.0)
        .identifiers(&identifiers(1..=longest), 49.5)
}

fn fnv1a(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[test]
fn items_and_strings() {
    let random = &mut Random::from_seed(42);
    let digits = Items::new(10, &even('0'..='9')).unwrap();
    let names = Strings::new(4, &identifiers([1, 2, 8, 20])).unwrap();
    let runs = [digits.generate(random), digits.generate(random)].map(String::from_iter);
    assert_eq!(
        format!("{} {}", runs.join(" "), names.generate(random).join(" ")),
        "5709326841 8745910326 su A jMTptF12 YYWMNXZt1DzAr98YFrcY"
    );
}

#[test]
fn a_short_stream() {
    let plan = stream(12, 12).tokens_per_line(5).build().unwrap();
    assert_eq!(
        plan.generate(&mut Random::from_seed(u64::MAX)).as_str(),
        "GpcirkG ; e_ae0poQGXK ; ->\nfn if breLq A ImdbFS_fk\nuW4 ;\n"
    );
}

#[test]
fn long_streams() {
    let random = &mut Random::from_seed(7);
    // The last has more tokens than the most piles hold at their usual size.
    let plans = [stream(50_000, 80), stream(8193, 3), stream(2_110_000, 1)];
    let hashes = plans.map(|plan| format!("{:016x}", fnv1a(&plan.build().unwrap().generate(random))));
    assert_eq!(hashes.join(" "), "4c92d6c220bfd137 a347377b8800648b 821c3640790a716a");
}
