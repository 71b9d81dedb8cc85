//! The `-8` that Go adds to a name for the number of processors. It leaves that out where a benchmark fails
//! or is skipped in its trial run, and so does a stack trace.

/// What the timed benchmarks' names end with.
#[derive(Default)]
pub(super) enum Suffix<'a> {
    #[default]
    Unknown,
    Shared(&'a str),
    /// With one processor there is none, and with `-cpu 1,2` there are several.
    Varied,
}

impl<'a> Suffix<'a> {
    #[inline]
    pub fn observe(&mut self, name: &'a str) {
        match *self {
            Self::Unknown => {
                let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
                let stem = stem.strip_suffix('-').filter(|_| stem.len() < name.len());
                *self = stem.map_or(Self::Varied, |stem| Self::Shared(&name[stem.len()..]));
            }
            Self::Shared(suffix) if !name.ends_with(suffix) => *self = Self::Varied,
            _ => {}
        }
    }

    /// What a name lacks to be the one that its results would have.
    pub fn missing_from(&self, name: &str) -> &'a str {
        match *self {
            Self::Shared(suffix) if !name.ends_with(suffix) => suffix,
            _ => "",
        }
    }
}
