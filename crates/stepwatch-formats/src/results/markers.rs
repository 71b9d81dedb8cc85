//! Finds the markers of all harnesses in one pass over a log.

use super::{Harness, Shape};
use crate::searcher::Searcher;

/// Below this, a pass for each marker costs less than preparing to seek them together.
const LONG_LOG_BYTES: usize = 32 << 10;

/// For each harness, whether the log holds one of its markers.
pub(super) fn found_in(log: &str, harnesses: &[&Harness]) -> Vec<bool> {
    let mut sought = Vec::new();
    for (at, harness) in harnesses.iter().enumerate() {
        if let Shape::Log { markers, .. } = harness.shape {
            sought.extend(markers.iter().map(|&marker| (at, marker)));
        }
    }
    let (mut is_found, mut rest) = (vec![false; harnesses.len()], log.as_bytes());
    while rest.len() >= LONG_LOG_BYTES && !sought.is_empty() {
        let searcher = Searcher::new(sought.iter().map(|&(_, marker)| marker));
        let Some(found) = searcher.find(rest) else { return is_found };
        let (harness, _) = sought[found.pattern().as_usize()];
        is_found[harness] = true;
        sought.retain(|&(other, _)| other != harness);
        // Markers may overlap.
        rest = &rest[found.start()..];
    }
    for (harness, marker) in sought {
        is_found[harness] |= memchr::memmem::find(rest, marker.as_bytes()).is_some();
    }
    is_found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_that_overlap_are_all_found_anywhere_in_a_log() {
        let lists: [&[&str]; 5] = [&["bench"], &["benchmark"], &["absent", "mark:"], &["missing"], &["end"]];
        let harnesses =
            lists.map(|markers| Harness { name: "", shape: Shape::Log { markers, read: |_, _| Ok(()) } });
        let filler = ".".repeat(LONG_LOG_BYTES);
        for (before, after) in [("", ""), (&*filler, ""), ("", &*filler), (&*filler, &*filler)] {
            let log = format!("{before}benchmark: {after}end");
            assert_eq!(found_in(&log, &harnesses.each_ref()), [true, true, true, false, true]);
        }
    }
}
