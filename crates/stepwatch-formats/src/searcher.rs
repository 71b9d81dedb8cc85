//! Seeks a few dozen texts in one pass.

use aho_corasick::{AhoCorasick, Match, MatchKind, packed};

pub(crate) enum Searcher {
    /// Much quicker to build, and to start again after a match, but not for every processor.
    Packed(packed::Searcher),
    Automaton(AhoCorasick),
}

impl Searcher {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Self {
        packed::Searcher::new(texts.clone()).map(Self::Packed).unwrap_or_else(|| {
            let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(texts);
            Self::Automaton(automaton.expect("the texts are few"))
        })
    }

    /// The leftmost match, and of several there the text that was listed first.
    #[inline]
    pub fn find(&self, bytes: &[u8]) -> Option<Match> {
        match self {
            Self::Packed(searcher) => searcher.find(bytes),
            Self::Automaton(automaton) => automaton.find(bytes),
        }
    }
}
