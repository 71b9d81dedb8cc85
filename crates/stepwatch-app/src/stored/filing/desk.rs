//! The forge's issues and the store's links to them, as one run sees and changes both.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_forge::{Forge, ForgeError, Issue, IssueLookup, Thread, Turn};
use stepwatch_model::IncidentId;
use stepwatch_store::{IssueLink, Store};

use super::body::Body;
use super::marker::{Marker, hash};
use super::{Action, ActionKind, Filed};
use crate::stored::{Error, Result};

pub(super) struct Desk<'a> {
    pub forge: &'a dyn Forge,
    /// A dry run writes to none.
    pub store: Option<Store>,
    /// The project, as markers name it.
    pub project: String,
    /// Those into this repository.
    pub links: BTreeMap<IncidentId, IssueLink>,
    /// The project's issues that are still there, by number.
    pub issues: BTreeMap<u64, Known>,
    /// The incidents whose issues the store did not know until this run.
    pub adopted: BTreeSet<IncidentId>,
    pub filed: Filed,
    turn: Turn,
}

/// An issue, and what stepwatch remembers of it.
#[derive(Debug, Clone)]
pub(super) struct Known {
    pub issue: Issue,
    /// There is none where a person has made the body their own.
    pub body: Option<Body>,
    /// As it is to be written next.
    pub marker: Marker,
    /// This run made it, so nobody else has touched it.
    pub is_new: bool,
}

impl Known {
    pub fn new(issue: Issue, link: Option<&IssueLink>) -> Option<Self> {
        let body = Body::parse(&issue.body);
        let of_link = link.map(|link| Marker::of_line(&link.marker).unwrap_or_default());
        // The store's is the newer where the body could not be edited.
        let marker = of_link
            .into_iter()
            .chain(body.as_ref().map(|body| body.marker.clone()))
            .max_by_key(|it| it.edits)?;
        Some(Self { issue, body, marker, is_new: false })
    }
}

impl<'a> Desk<'a> {
    pub fn new(forge: &'a dyn Forge, mut store: Store, project: &str, is_dry: bool) -> Result<Self> {
        let destination = forge.destination();
        let repository = repository_key(forge);
        let mut links = store.read()?.issue_links()?;
        links.retain(|_, link| link.repository == repository);
        Ok(Self {
            forge,
            store: (!is_dry).then_some(store),
            project: hash(project),
            links,
            issues: BTreeMap::new(),
            adopted: BTreeSet::new(),
            turn: Turn::default(),
            filed: Filed { repository: destination.repository.clone(), ..Filed::default() },
        })
    }

    /// Keeps jobs with other stores from opening issues meanwhile.
    pub fn take_turn(&mut self) -> Result<()> {
        self.turn = Turn::take(self.forge)?;
        Ok(())
    }

    pub fn end_turn(&mut self) -> Result<()> {
        Ok(std::mem::take(&mut self.turn).end(self.forge)?)
    }

    /// Finds every issue of the project, and what became of the linked ones that are not listed.
    pub fn load(&mut self) -> Result<()> {
        self.list()?;
        let linked: BTreeSet<u64> =
            self.links.values().filter(|link| !link.is_gone).map(|link| link.number).collect();
        let mut has_other_authors = false;
        for number in linked {
            if self.issues.get(&number).is_some_and(|known| !known.issue.transferred) {
                continue;
            }
            match self.forge.issue(number)? {
                IssueLookup::Present(issue) => {
                    // After a change of token, the old account's issues are still ours.
                    has_other_authors |= !issue.author.trusted;
                    self.forge.trust(&issue.author.login);
                    self.take(*issue);
                }
                IssueLookup::Transferred { url } => self.let_go(number, Some(url))?,
                IssueLookup::Deleted => self.let_go(number, None)?,
                IssueLookup::Unknown => {}
            }
        }
        if has_other_authors { self.list() } else { Ok(()) }
    }

    /// Adds the issues that are not known yet.
    pub fn list(&mut self) -> Result<()> {
        self.forge.our_issues(None)?.into_iter().for_each(|issue| self.take(issue));
        Ok(())
    }

    fn take(&mut self, issue: Issue) {
        let (number, link) = (issue.number, self.link_to(issue.number));
        let is_wanted =
            |known: &Known| link.map_or(known.marker.project == self.project, |link| !link.is_gone);
        if let Some(known) = Known::new(issue, link).filter(is_wanted) {
            self.issues.entry(number).or_insert(known);
        }
    }

    /// Leaves an issue alone for good. Its incidents keep their links, so that they are not filed again.
    fn let_go(&mut self, number: u64, new_url: Option<String>) -> Result<()> {
        self.issues.remove(&number);
        let fate = new_url.as_ref().map_or("deleted".into(), |url| format!("transferred to {url}"));
        self.filed
            .notes
            .push(format!("issue {number} was {fate}; it is no longer kept up to date, and not filed again"));
        self.edit_links(number, |link| {
            link.is_gone = true;
            link.url = new_url.clone().unwrap_or(std::mem::take(&mut link.url));
        })
    }

    pub fn link_to(&self, number: u64) -> Option<&IssueLink> {
        self.links.values().find(|link| link.number == number)
    }

    /// As this store last wrote it.
    pub fn stored_marker(&self, number: u64) -> Option<Marker> {
        Marker::of_line(&self.link_to(number)?.marker)
    }

    pub fn incidents_of(&self, number: u64) -> Vec<IncidentId> {
        self.links.iter().filter(|(_, link)| link.number == number).map(|(&id, _)| id).collect()
    }

    pub fn number_of(&self, incident: IncidentId) -> Option<u64> {
        self.links.get(&incident).map(|link| link.number)
    }

    pub fn summaries(&self) -> BTreeSet<u64> {
        self.links.values().filter(|link| link.is_summary).map(|link| link.number).collect()
    }

    /// The numbers of the incidents that have an issue of their own.
    pub fn numbers(&self) -> BTreeMap<IncidentId, u64> {
        self.links
            .iter()
            .filter(|(_, link)| !link.is_summary && !link.is_gone)
            .map(|(&id, link)| (id, link.number))
            .collect()
    }

    /// Makes a known issue that of these incidents.
    pub fn link(&mut self, incidents: &[IncidentId], number: u64) -> Result<()> {
        let Known { issue, body, marker, .. } = &self.issues[&number];
        let link = IssueLink {
            repository: repository_key(self.forge),
            number,
            url: issue.url.clone(),
            is_summary: marker.summary,
            is_gone: false,
            marker: stored_form(marker),
            lines: written_lines(body, marker).unwrap_or_default(),
        };
        self.links.extend(incidents.iter().map(|&id| (id, link.clone())));
        self.save(incidents)
    }

    /// Stores what is remembered of a known issue.
    pub fn remember(&mut self, number: u64) -> Result<()> {
        let Known { body, marker, .. } = &self.issues[&number];
        let (marker, lines) = (stored_form(marker), written_lines(body, marker));
        self.edit_links(number, |link| {
            link.marker = marker.clone();
            link.lines = lines.clone().unwrap_or(std::mem::take(&mut link.lines));
        })
    }

    fn edit_links(&mut self, number: u64, edit: impl Fn(&mut IssueLink)) -> Result<()> {
        self.links.values_mut().filter(|link| link.number == number).for_each(edit);
        self.save(&self.incidents_of(number))
    }

    fn save(&mut self, incidents: &[IncidentId]) -> Result<()> {
        let Some(store) = &mut self.store else { return Ok(()) };
        let store = store.write()?;
        incidents.iter().try_for_each(|id| store.set_issue_link(*id, &self.links[id]))?;
        Ok(store.commit()?)
    }

    pub fn record(&mut self, kind: ActionKind, number: u64) {
        let url = self.issues.get(&number).map(|known| known.issue.url.clone()).unwrap_or_default();
        self.filed.actions.push(Action { kind, incidents: self.incidents_of(number), number, url });
    }

    /// Goes on after an error that concerns one issue alone.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match step(self) {
            // Gitea's answer to the later of two edits at once.
            Err(Error::Forge(ForgeError::Refused { request, message, .. }))
                if message.contains("already changed") =>
            {
                self.filed.notes.push(format!(
                    "{request}: somebody else was editing the issue, so it is left for the next run"
                ));
                Ok(())
            }
            Err(Error::Forge(error @ (ForgeError::Refused { .. } | ForgeError::Locked { .. }))) => {
                self.filed.errors.push(error.to_string());
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Comments, unless the comment with this key is there already. Returns whether it was.
    pub fn comment_once(&mut self, number: u64, key: &str, text: &str) -> Result<bool> {
        let (thread, last_line) = (Thread::Issue(number), format!("<!-- stepwatch news {key} -->"));
        let copies = || {
            let comments = self.forge.comments(thread)?.into_iter();
            let copies = comments.filter(|it| it.author.trusted && it.body.contains(&last_line));
            Ok::<Vec<u64>, ForgeError>(copies.map(|comment| comment.id).collect())
        };
        if !copies()?.is_empty() {
            return Ok(true);
        }
        let body = format!("{}\n\n{last_line}", text.trim_end());
        let mut outcome = self.forge.comment(thread, &body).map(drop);
        if matches!(outcome, Err(ForgeError::MayHaveHappened { .. })) {
            outcome = if copies()?.is_empty() { self.forge.comment(thread, &body).map(drop) } else { Ok(()) };
        }
        match outcome {
            Ok(()) => {
                // A job with another store may have said the same at the same moment.
                copies()?.into_iter().skip(1).try_for_each(|id| self.forge.delete_comment(thread, id))?;
                self.record(ActionKind::Commented, number);
            }
            Err(ForgeError::Locked { .. }) => {
                self.filed.notes.push(format!("issue {number} is locked, so it got no comment"))
            }
            Err(error) => return Err(error.into()),
        }
        Ok(false)
    }
}

/// Every incident of a flood has a copy, so a summary's long list of claims is left out.
fn stored_form(marker: &Marker) -> String {
    if marker.summary { Marker { claims: Vec::new(), ..marker.clone() }.line() } else { marker.line() }
}

/// The same goes for its lines.
fn written_lines(body: &Option<Body>, marker: &Marker) -> Option<String> {
    body.as_ref().filter(|body| body.is_untouched() && !marker.summary).map(Body::line_hashes)
}

/// Without the host, which one team may reach by several names.
fn repository_key(forge: &dyn Forge) -> String {
    let destination = forge.destination();
    format!("{} {}", destination.kind, destination.repository).to_lowercase()
}
