//! The inputs of the lexer's benchmarks.

use stepwatch_inputs::{Error, Tokens, Weights, Words};

use crate::lexer::KEYWORDS;

/// How often identifiers of 1, 2, 3... characters occur in the `src` folder of the crate regex-automata
/// 0.4.19, as `stepwatch inputs measure` counts them.
const MEASURED_LENGTHS: &[u64] = &[
    3512, 3172, 9282, 7565, 8573, 6330, 4387, 3784, 2515, 2069, 1592, 1091, 775, 912, 617, 536, 320, 290,
    234, 242, 154, 90, 120, 117, 74, 70, 47, 13, 20, 9, 14, 4, 5, 9, 6, 3, 9, 0, 4, 2, 4, 2, 1, 3, 7, 7, 5,
    1, 1, 3, 0, 1, 3, 2, 5, 1, 2, 0, 1, 0, 0, 2,
];

/// Made up, with separators and brackets the most common.
const SYMBOLS: [(&str, u64); 22] = [
    ("(", 12),
    (")", 12),
    (",", 10),
    (".", 10),
    (";", 8),
    (":", 6),
    ("{", 6),
    ("}", 6),
    ("::", 5),
    ("=", 5),
    ("&", 4),
    ("<", 2),
    (">", 2),
    ("[", 2),
    ("]", 2),
    ("->", 2),
    ("=>", 1),
    ("==", 1),
    ("!=", 1),
    ("+=", 1),
    ("&&", 1),
    ("||", 1),
];

pub struct Case {
    pub name: String,
    pub keyword_percent: f64,
    pub symbol_percent: f64,
    pub lengths: Weights<usize>,
}

impl Case {
    pub fn plan(&self, count: u64) -> Result<Tokens, Error> {
        let identifier_percent = 100.0 - self.keyword_percent - self.symbol_percent;
        Tokens::builder(count)
            .keywords(&Weights::even(KEYWORDS)?, self.keyword_percent)
            .symbols(&symbols()?, self.symbol_percent)
            .identifiers(&Words::identifiers(self.lengths.clone()), identifier_percent)
            .tokens_per_line(8)
            .build()
    }
}

pub fn symbols() -> Result<Weights<&'static str>, Error> {
    Weights::histogram(SYMBOLS)
}

pub fn all() -> Result<Vec<Case>, Error> {
    let measured = Weights::histogram((1..).zip(MEASURED_LENGTHS.iter().copied()))?;
    let case = |name: &str, keyword_percent, symbol_percent, lengths: &Weights<usize>| Case {
        name: name.into(),
        keyword_percent,
        symbol_percent,
        lengths: lengths.clone(),
    };
    let mut cases = vec![
        case("keywords", 100.0, 0.0, &measured),
        case("identifiers/measured", 0.0, 0.0, &measured),
        case("identifiers/measured-4-12", 0.0, 0.0, &measured.clip(4..=12)?),
    ];
    for (least, most) in [(1, 1), (3, 5), (3, 16), (12, 64)] {
        cases.push(case(
            &format!("identifiers/even-{least}-{most}"),
            0.0,
            0.0,
            &Weights::even(least..=most)?,
        ));
    }
    for (keywords, symbols) in [(40.0, 10.0), (30.0, 25.0), (20.0, 50.0), (10.0, 75.0)] {
        cases.push(case(&format!("mix/keywords-{keywords}-symbols-{symbols}"), keywords, symbols, &measured));
    }
    Ok(cases)
}
