//! One comment that is kept up to date, however many runs write it and whenever they do.

use crate::error::{ForgeError, Result};
use crate::{Comment, Forge, Thread};

const TRIES: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    Created,
    Updated,
    Unchanged,
}

/// Leaves one comment of ours whose first line is `marker` and whose rest is `text`. Gives its address.
pub fn keep_comment(forge: &dyn Forge, thread: Thread, marker: &str, text: &str) -> Result<(Kept, String)> {
    let body = format!("{marker}\n{}", text.trim_end());
    // Only the first line counts, since a reply or another report may quote the marker.
    let is_ours = |comment: &Comment| comment.author.trusted && comment.body.lines().next() == Some(marker);
    let list = || Ok(forge.comments(thread)?.into_iter().filter(is_ours).collect::<Vec<_>>());

    let mut ours = list()?;
    let mut created = 0;
    loop {
        if let Some((kept, url)) = settle(forge, thread, &ours, &body)? {
            return Ok((if created > 0 { Kept::Created } else { kept }, url));
        }
        created += 1;
        match forge.comment(thread, &body) {
            // No forge creates on a condition, so a racing job shows only afterwards.
            Ok(comment) => {
                ours = list()?;
                if ours.iter().all(|other| other.id == comment.id) || created >= TRIES {
                    return Ok((Kept::Created, comment.url));
                }
            }
            Err(error @ ForgeError::MayHaveHappened { .. }) => {
                ours = list()?;
                if created >= TRIES && ours.iter().all(|comment| !has_body(comment, &body)) {
                    return Err(error);
                }
            }
            Err(error) => return Err(error),
        }
    }
}

/// Every racer keeps the oldest comment that it can edit and deletes the later ones, so all agree.
fn settle(forge: &dyn Forge, thread: Thread, ours: &[Comment], body: &str) -> Result<Option<(Kept, String)>> {
    for (index, comment) in ours.iter().enumerate() {
        let kept = if has_body(comment, body) {
            Kept::Unchanged
        } else {
            match forge.edit_comment(thread, comment.id, body) {
                Ok(()) => Kept::Updated,
                // An earlier account wrote it, or it has just been deleted.
                Err(ForgeError::Permission { .. } | ForgeError::NotFound { .. }) => continue,
                Err(error) => return Err(error),
            }
        };
        for later in &ours[index + 1..] {
            match forge.delete_comment(thread, later.id) {
                Err(ForgeError::Permission { .. }) => {}
                deleted => deleted?,
            }
        }
        return Ok(Some((kept, comment.url.clone())));
    }
    Ok(None)
}

fn has_body(comment: &Comment, body: &str) -> bool {
    comment.body.trim_end() == body
}
