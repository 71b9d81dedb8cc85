//! What a reader makes of one file, whether that holds listings or machine code.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::code::Code;
use crate::open::Plain;
use crate::{Error, Metric, Metrics};

pub(crate) struct CodeFile {
    pub kind: Kind,
    /// In the order of the file.
    pub bodies: Vec<Body>,
    /// The metrics that this file gives.
    pub metrics: Vec<Metric>,
    /// Empty for a listing.
    pub sections: Vec<Section>,
    /// What the user should know of this file, without its name.
    pub notes: Vec<String>,
    /// A hash of the whole content.
    pub fingerprint: u64,
    /// A hash of each address that the listings' fingerprints leave out.
    pub addresses: Vec<u32>,
    pub source: Box<dyn Source>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Listing,
    Binary,
    /// A binary that does not name its functions. It is compared by its sections alone, and so is its partner.
    Stripped,
}

/// One compiled function. Bodies that share a name are summed into one method.
#[derive(Debug, Clone)]
pub(crate) struct Body {
    pub name: Box<str>,
    pub metrics: Metrics,
    /// Machine code has none, since the same bytes can refer to other things.
    pub fingerprints: Option<Fingerprints>,
    /// Where the [`Source`] finds this body again, in terms of its own.
    pub place: Range<u64>,
}

#[derive(Debug, Clone)]
pub(crate) struct Fingerprints {
    /// Equal ones prove the same code. Unequal ones prove nothing: the [`Source`] is then asked.
    pub code: u64,
    /// Of the comments above and below it.
    pub comments: u32,
    /// Its part of the file's.
    pub addresses: Range<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Section {
    /// Sections that share a name are summed.
    pub name: String,
    pub bytes: u64,
    pub is_code: bool,
}

/// Gives a body's code on demand, so that nothing is kept of the many that did not change.
pub(crate) trait Source: Send + Sync {
    fn code(&self, place: &Range<u64>) -> Result<Code, Error>;

    /// With addresses and all else left in.
    fn text(&self, place: &Range<u64>) -> Result<String, Error>;

    /// The file itself, if it is one of listings.
    fn listings(&self) -> Option<&Plain> {
        None
    }

    /// Far quicker than [`Self::code`]. Equal sketches prove the same code, and unequal ones nothing.
    fn sketch(&self, _place: &Range<u64>) -> Option<Code> {
        None
    }

    /// The name of each function that can be called, with a rough hash of its code.
    fn shapes(&self) -> Vec<(&str, u32)> {
        Vec::new()
    }

    /// A call of one of these is to show the hash beside the name.
    fn tell_apart(&mut self, _shapes: &BTreeSet<(String, u32)>) {}
}

impl CodeFile {
    pub fn size_of_code_sections(&self) -> u64 {
        self.sections.iter().filter(|it| it.is_code).fold(0, |sum, it| sum.saturating_add(it.bytes))
    }
}
