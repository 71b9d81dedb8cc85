//! What a reader makes of one file, whether that holds listings or machine code.

use std::ops::Range;

use crate::{Code, Error, Metric, Metrics};

pub struct CodeFile {
    /// In the order of the file.
    pub bodies: Vec<Body>,
    /// The metrics that this file gives.
    pub metrics: Vec<Metric>,
    /// Empty for a listing.
    pub sections: Vec<Section>,
    /// A binary that does not name its functions. It is compared by its sections alone, and so is its partner.
    pub is_stripped: bool,
    /// What the user should know of this file, without its name.
    pub notes: Vec<String>,
    /// A hash of the whole content.
    pub fingerprint: u64,
    pub source: Box<dyn Source>,
}

/// One compiled function. Bodies that share a name are summed into one method.
#[derive(Debug, Clone)]
pub struct Body {
    pub name: Box<str>,
    pub metrics: Metrics,
    /// Equal fingerprints prove the same code. Unequal ones prove nothing: the [`Source`] is then asked.
    pub fingerprint: u64,
    /// Where the [`Source`] finds this body again, in terms of its own.
    pub place: Range<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// Sections that share a name are summed.
    pub name: String,
    pub bytes: u64,
    pub is_code: bool,
}

/// Gives a body's code on demand, so that nothing is kept of the many that did not change.
pub trait Source: Send + Sync {
    fn code(&self, place: &Range<u64>) -> Result<Code, Error>;

    /// With addresses and all else left in.
    fn raw_code(&self, place: &Range<u64>) -> Result<Code, Error> {
        self.code(place)
    }

    /// Replaces `buffer` with a listing's own text. False for machine code, which has none.
    fn text(&self, _place: &Range<u64>, _buffer: &mut Vec<u8>) -> Result<bool, Error> {
        Ok(false)
    }

    /// Gives back file handles. Later calls must still work.
    fn rest(&self) {}
}
