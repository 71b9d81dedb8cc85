//! Files that are saved otherwise, cut short, or of another kind.

use std::io::Write;

use rand::{Rng, SeedableRng};
use stepwatch_codediff::Options;

use crate::{listing, try_bytes};

fn whole() -> String {
    let checked =
        listing("A:Second()", 25, "ret").replace("code 25", "code 25, prolog size 1 for method A:Second()");
    listing(
        "A:First(Größe)",
        14,
        "je G_M000_IG01|movz x0, #1|movk x0, #2 LSL #32|call CORINFO_HELP_FAIL_FAST",
    ) + &checked
}

fn problem(diff: &[u8]) -> String {
    try_bytes([whole().as_bytes(), diff], &Options::default()).unwrap_err().to_string()
}

#[test]
fn however_a_listing_is_saved_it_reads_the_same() {
    let text = whole();
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&utf16).unwrap();
    let texts = [
        format!("\u{feff}{text}"),
        text.replace('\n', " \r\n"),
        text.trim_end().into(),
        text.replace(" of ", "\u{a0}of ").replace("ret", "\x1b[1mret\x1b[0m"),
        format!("Hello{text}Bye"),
        text.replace('\n', "\r"),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16, packed.finish().unwrap()]) {
        let found = try_bytes([text.as_bytes(), &saved], &Options::default()).unwrap();
        assert_eq!((found.same_code, found.first.diff), (true, 39.0), "{}", String::from_utf8_lossy(&saved));
    }
}

#[test]
fn a_cut_anywhere_in_the_last_listing_is_an_error_with_its_line() {
    let text = whole();
    let second = text.rfind("; Assembly").unwrap();
    for end in second + 1..text.trim_end().len() {
        // There it is a whole release listing, of fewer bytes or of as many.
        if !["code 2", "code 25"].iter().any(|it| text[..end].trim_end().ends_with(it)) {
            assert!(problem(&text.as_bytes()[..end]).contains("cut short"), "{}", &text[second..end]);
        }
    }
    assert!(problem(&text.as_bytes()[..second + 60]).contains("diff.dasm:12: the listing of `A:Second()`"));
    assert!(problem(&text.as_bytes()[50..]).contains("has no header above it"));
}

#[test]
fn a_foreign_or_empty_file_is_never_a_total_of_zero() {
    for (bytes, expected) in [
        (&b"benchmark,value\na,1\n"[..], "diff.dasm: has no line that starts"),
        (b"", "diff.dasm: holds no listing, but"),
        (b"MZ\x90\0", "is a Windows program"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\0\0", "is damaged or cut short"),
        (b"\x1f\x8b\x08\0\0\0", "is damaged or cut short"),
        (b"!<arch>\n\0\0\0\0\0\0\0\0\0", "damaged"),
    ] {
        assert!(problem(bytes).contains(expected), "{}", problem(bytes));
    }
    assert!(try_bytes([b"", b"\n"], &Options::default()).unwrap_err().problem().starts_with("holds no code"));
}

/// Gives how many of the damaged copies were refused. None may panic.
pub fn refusals(whole: &[u8], copies: u64) -> usize {
    let is_refused = |&seed: &u64| {
        let (mut random, mut bytes) = (rand_pcg::Pcg64Mcg::seed_from_u64(seed), whole.to_vec());
        for _ in 0..1 + whole.len() / 300 {
            let (at, other) = (random.random_range(0..bytes.len()), random.random_range(0..bytes.len()));
            bytes[at] = if random.random() { bytes[other] } else { random.random() };
        }
        try_bytes([whole, &bytes], &Options::default()).is_err()
    };
    (0..copies).filter(is_refused).count()
}

#[test]
fn damaged_listings_are_read_or_refused() {
    assert!((1..500).contains(&refusals(whole().as_bytes(), 500)));
}

#[test]
fn a_listing_that_was_left_out_forbids_calling_the_code_the_same() {
    let text = format!("; Assembly listing for method A:Lost()\n       nop\n{}", whole());
    let found = try_bytes([text.as_bytes(); 2], &Options::default()).unwrap();
    assert!(!found.same_code && found.notes[0].contains("`A:Lost()`"), "{found:?}");
}

#[test]
fn a_pattern_too_long_to_match_with_is_refused() {
    let options = Options { method: Some("?*".repeat(65_000)), ..Options::default() };
    let other = listing("A:B()", 1, "ret");
    let error = try_bytes([whole().as_bytes(), other.as_bytes()], &options).unwrap_err().to_string();
    assert!(error.starts_with("a pattern") && error.contains("has more than 10000 bytes"), "{error}");
}

#[test]
fn lines_that_have_run_together_are_one_line() {
    let joined = "; Variable debug info: 2 live ranges, 1 vars for method A:B()".repeat(20_000);
    let found = try_bytes([whole().as_bytes(), (whole() + &joined).as_bytes()], &Options::default()).unwrap();
    assert_eq!((found.same_code, found.first.diff), (true, 39.0));
}
