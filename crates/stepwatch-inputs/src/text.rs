//! A string at a random place in its allocation.

use std::fmt;
use std::ops::Deref;

/// A generated text. It dereferences to `str`.
///
/// An allocator tends to hand out the block that was just freed, so a new `String` would often lie exactly
/// where the last one did. A `Text` starts at a random offset, below 4096, into its allocation. So its
/// alignment, and its place within cache lines and pages, differ from run to run as well.
#[derive(Clone)]
pub struct Text {
    buffer: String,
    start: usize,
}

impl Text {
    /// The size of a page, and the period of the sets of common first-level caches.
    pub(crate) const OFFSETS: usize = 4096;

    pub(crate) fn new(buffer: String, start: usize) -> Self {
        Self { buffer, start }
    }

    /// The whole text.
    #[must_use]
    pub fn as_str(&self) -> &str {
        &self.buffer[self.start..]
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Text {}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), formatter)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}
