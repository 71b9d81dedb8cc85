//! What `inputs generate` is asked for, as a plan of `stepwatch-inputs`.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Serialize;
use stepwatch_inputs::{Random, Text, Tokens, Weights, Words};

use super::{Error, Language, histogram};

/// Each is one token in every known language, and none opens a comment or a literal.
const COMMON_SYMBOLS: &str = "( ) [ ] { } , . ; = == != < <= > >= + - * & |";

/// Seeds keep their output, so the defaults here and the languages' keywords are as fixed as the crate's draws.
#[derive(Debug)]
pub struct Request<'a> {
    pub count: u64,
    pub lengths: Option<&'a Lengths>,
    pub histogram: Option<&'a PathBuf>,
    pub alphabet: Option<&'a str>,
    pub unique: bool,
    pub language: Option<&'static Language>,
    /// Parted by white space or commas.
    pub keywords: Option<&'a str>,
    pub avoided: Option<&'a str>,
    /// Parted by white space.
    pub symbols: Option<&'a str>,
    pub mix: Option<Mix>,
    pub per_line: u64,
}

/// Also the JSON of `inputs generate`.
#[derive(Debug, Serialize)]
pub struct Generated {
    pub seed: u64,
    pub count: u64,
    pub bytes: u64,
    pub lines: u64,
    pub keywords: u64,
    pub symbols: u64,
    pub identifiers: u64,
    #[serde(skip)]
    tokens: Tokens,
}

impl Generated {
    pub fn text(&self) -> Text {
        self.tokens.generate(&mut Random::from_seed(self.seed))
    }
}

impl Request<'_> {
    pub fn plan(&self, seed: Option<u64>) -> Result<Generated, Error> {
        let seed = seed.map_or_else(|| Random::from_env().map(|random| random.seed()), Ok)?;
        let tokens = self.tokens()?;
        let (count, bytes, lines) = (tokens.count(), tokens.bytes(), tokens.lines());
        let (keywords, symbols, identifiers) = (tokens.keywords(), tokens.symbols(), tokens.identifiers());
        Ok(Generated { seed, count, bytes, lines, keywords, symbols, identifiers, tokens })
    }

    fn tokens(&self) -> Result<Tokens, Error> {
        let refuse = |message: &str| Err(Error::Request(message.into()));
        let is_hidden = |it: char| it.is_control() && !matches!(it, '\t' | '\n' | '\r');
        if [self.alphabet, self.keywords, self.symbols].iter().flatten().any(|text| text.contains(is_hidden))
        {
            return refuse("--alphabet, --keywords and --symbols cannot hold control characters");
        }
        if self.mix.is_none() && self.symbols.is_some() {
            return refuse("--symbols needs their percentage, such as --mix symbols=50,identifiers=50");
        }
        let mix = self.mix.unwrap_or(Mix { keywords: 0.0, symbols: 0.0, identifiers: 100.0 });
        let mut builder = Tokens::builder(self.count).tokens_per_line(self.per_line);

        let mut keywords: Vec<_> = self.language.iter().flat_map(|language| language.keywords()).collect();
        keywords.extend(words(self.keywords));
        if !keywords.is_empty() {
            builder = builder.keywords(&Weights::even(keywords)?, mix.keywords);
        } else if mix.keywords != 0.0 {
            return refuse("--mix asks for keywords; name them with --language or --keywords");
        }
        if mix.symbols != 0.0 {
            let symbols = Weights::even(self.symbols.unwrap_or(COMMON_SYMBOLS).split_whitespace());
            let Ok(symbols) = symbols else { return refuse("--symbols is empty; give at least one") };
            builder = builder.symbols(&symbols, mix.symbols);
        }
        if mix.identifiers != 0.0 {
            builder = builder.identifiers(&self.identifiers()?, mix.identifiers);
        }
        Ok(builder.build()?)
    }

    fn identifiers(&self) -> Result<Words, Error> {
        const LOWER_CASE: &str = "abcdefghijklmnopqrstuvwxyz";
        let lengths = match (self.histogram, self.lengths) {
            (Some(file), None) => Weights::histogram(histogram::read(file)?)?,
            (Some(file), Some(range)) => Weights::histogram(histogram::read(file)?)?.clip(range.0.clone())?,
            (None, Some(range)) => Weights::even(range.0.clone())?,
            (None, None) => {
                let message = "identifiers need lengths; give --lengths MIN..MAX, --histogram FILE, or both";
                return Err(Error::Request(message.into()));
            }
        };
        let shape = match self.alphabet {
            Some(alphabet) => Words::new(lengths, alphabet),
            // Or else `If` would be spelled, and taken for a keyword.
            None if self.language.is_some_and(Language::ignores_case) => {
                Words::new(lengths, &format!("{LOWER_CASE}0123456789_")).first_characters(LOWER_CASE)
            }
            None => Words::identifiers(lengths),
        };
        Ok(shape.unique(self.unique).avoid(words(self.avoided)))
    }
}

fn words(list: Option<&str>) -> impl Iterator<Item = &str> {
    list.unwrap_or_default().split(|it: char| it.is_whitespace() || it == ',').filter(|word| !word.is_empty())
}

/// `MIN..MAX` with both ends included, or one length.
#[derive(Debug, Clone)]
pub struct Lengths(RangeInclusive<usize>);

impl FromStr for Lengths {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (least, most) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
        match (least.trim().parse(), most.trim().parse()) {
            (Ok(least), Ok(most)) if least > most => {
                Err(format!("the range is empty; did you mean {most}..{least}?"))
            }
            (Ok(0), Ok(_)) => Err("an identifier cannot be empty; start the lengths at 1".into()),
            (Ok(least), Ok(most)) => Ok(Self(least..=most)),
            _ => Err("write MIN..MAX, such as 3..16, or one length".into()),
        }
    }
}

/// Percentages, written `keywords=10,symbols=50,identifiers=40`.
#[derive(Debug, Clone, Copy)]
pub struct Mix {
    keywords: f64,
    symbols: f64,
    identifiers: f64,
}

impl FromStr for Mix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut percentages = [None; 3];
        for part in text.split(',') {
            let read = part.split_once('=').and_then(|(kind, percent)| {
                let kind = ["keywords", "symbols", "identifiers"].iter().position(|&it| it == kind.trim())?;
                Some((kind, percent.trim().trim_end_matches('%').parse().ok()?))
            });
            let (kind, percent) =
                read.ok_or("write percentages, such as keywords=10,symbols=50,identifiers=40")?;
            if percentages[kind].replace(percent).is_some() {
                return Err(format!("{part:?} names a kind again; give each once"));
            }
        }
        let [keywords, symbols, identifiers] = percentages.map(Option::unwrap_or_default);
        Ok(Self { keywords, symbols, identifiers })
    }
}
