//! The comments that hold the changes which an issue's body has no room for.

use stepwatch_forge::{Comment, ForgeError, Thread};

use super::desk::Desk;
use crate::stored::Result;

/// More comments than this would bury the conversation.
const MOST_PAGES: usize = 10;
const LAST_LINE: &str = "<!-- end of stepwatch's part: text above the list or below this line is kept -->";

fn marker(page: usize) -> String {
    format!("<!-- stepwatch changes {} -->", page + 1)
}

/// What people have written above and below stepwatch's part, if this is that page's comment.
fn around(comment: &Comment, page: usize) -> Option<[&str; 2]> {
    let (above, rest) = comment.body.split_once(&marker(page)).filter(|_| comment.author.trusted)?;
    Some([above.trim(), rest.split_once(LAST_LINE).map_or("", |(_, below)| below.trim())])
}

fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

impl Desk<'_> {
    /// Leaves one comment for each page and none for any other, and gives the first one's address.
    pub fn keep_listing(&self, number: u64, pages: &[String]) -> Result<Option<String>> {
        let (thread, pages) = (Thread::Issue(number), if pages.len() <= MOST_PAGES { pages } else { &[] });
        let (comments, mut first) = (self.forge.comments(thread)?, None);
        for place in 0..MOST_PAGES {
            let own = pages.get(place).map(|page| joined(&[&marker(place), page.trim(), LAST_LINE]));
            let mut copies = comments.iter().filter_map(|comment| Some((comment, around(comment, place)?)));
            let kept = match (own, copies.clone().next()) {
                (Some(own), None) => self.forge.comment(thread, &own).map(|comment| Some(comment.url)),
                (Some(own), Some((comment, [above, below]))) => {
                    copies.next();
                    self.rewrite(thread, comment, &joined(&[above, &own, below]))
                        .map(|()| Some(comment.url.clone()))
                }
                (None, _) => Ok(None),
            };
            let cleared = |url| {
                copies.try_for_each(|(it, theirs)| self.rewrite(thread, it, &joined(&theirs))).map(|()| url)
            };
            match kept.and_then(cleared) {
                Err(ForgeError::Locked { .. }) => return Ok(None),
                url => first = first.or(url?),
            }
        }
        Ok(first)
    }

    fn rewrite(&self, thread: Thread, comment: &Comment, body: &str) -> Result<(), ForgeError> {
        match body {
            "" => self.forge.delete_comment(thread, comment.id),
            _ if body == comment.body.trim() => Ok(()),
            _ => self.forge.edit_comment(thread, comment.id, body),
        }
    }
}
