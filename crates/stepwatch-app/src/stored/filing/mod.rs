//! Brings a forge's issues up to date with the incidents. `docs/issues.md` has the rules.
//!
//! The `desk` holds the issues and their links. `matching` finds those that the store does not know by
//! their `marker`, `listening` turns what people did into triage, `opening` files new incidents and
//! `tending` edits, comments and closes. Each step can be repeated, so a run may stop anywhere.

pub mod body;
pub mod codeowners;
mod content;
mod desk;
mod flood;
mod listening;
mod listing;
mod marker;
mod matching;
mod opening;
mod routing;
mod tending;

use stepwatch_analysis::follow::TriageError;
use stepwatch_forge::{Mode, PlannedRequest, Token, connect};
use stepwatch_model::{Direction, IncidentId, IncidentState, Ledger, TrackedIncident, Verdict};
use stepwatch_report::Case;
use stepwatch_store::IfMissing;

use self::content::Writer;
use self::desk::Desk;
use self::marker::Claims;
use super::analysis::{Followed, analyse_lanes};
use super::report::Reporter;
use super::view::View;
use super::{Cases, Database, Error, Result, analyze};
use crate::Settings;

#[derive(Debug, Clone, Default)]
pub struct FileOptions {
    pub dry_run: bool,
    /// Gives these an issue of their own, even if they are historical or in a summary, and no others.
    pub only: Vec<IncidentId>,
    pub historical: bool,
    /// Replaces that of the settings.
    pub max_new: Option<usize>,
    /// Hears of each wait for the forge as it begins.
    pub on_wait: Option<fn(&str)>,
    /// Replaces that of the environment.
    pub token: Option<Token>,
    /// The caller has just analysed with the same settings, so only a later upload calls for that again.
    pub follows_analysis: bool,
}

/// What a run did or, if it was dry, would do.
#[derive(Debug, Default)]
pub struct Filed {
    pub repository: String,
    pub actions: Vec<Action>,
    /// Only a dry run has these.
    pub requests: Vec<PlannedRequest>,
    pub notes: Vec<String>,
    /// What is left for the next run, and why.
    pub errors: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Action {
    pub kind: ActionKind,
    /// Several for a summary.
    pub incidents: Vec<IncidentId>,
    pub number: u64,
    pub url: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActionKind {
    Opened,
    /// It was there already, and the store did not know.
    Found,
    Edited,
    Labelled,
    Commented,
    Closed,
    Reopened,
    /// What a person did to the issue became the incident's triage.
    Triaged,
}

impl ActionKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Opened => "opened",
            Self::Found => "found",
            Self::Edited => "edited",
            Self::Labelled => "labelled",
            Self::Commented => "commented",
            Self::Closed => "closed",
            Self::Reopened => "reopened",
            Self::Triaged => "triaged",
        }
    }
}

/// An error from the forge ends up in [`Filed::errors`], beside what was done before it.
pub fn file(database: &Database, options: &FileOptions, settings: &Settings) -> Result<Filed> {
    let mut store = database.open(IfMissing::Fail)?;
    // A server's client must not choose the host that the forge's token goes to.
    let stored_url = store.read()?.project()?.repository_url.filter(|_| !settings.is_served);
    let source_url = settings.source.url.clone().or(stored_url);
    let mode = if options.dry_run { Mode::DryRun } else { Mode::Live };
    let token = options.token.clone().map_or_else(Token::from_environment, |token| Ok(Some(token)))?;
    let forge = connect(&settings.forge.resolve(source_url.as_deref())?, token, mode)?;

    options.on_wait.into_iter().for_each(|tell| forge.announce_waits(tell));

    let _turn = if options.dry_run { None } else { Some(store.take_filing_turn()?) };
    let project = store.read()?.project()?;
    let is_analysed = options.follows_analysis && project.analysed_revision >= project.revision;
    if !options.dry_run && !is_analysed {
        analyze(database, settings)?;
    }
    let mut desk = Desk::new(&*forge, store, &database.project, options.dry_run)?;
    let outcome = work(&mut desk, database, options, settings);
    for outcome in [outcome, desk.end_turn()] {
        match outcome {
            Err(Error::Forge(error)) => desk.filed.errors.push(error.to_string()),
            outcome => outcome?,
        }
    }
    let mut filed = desk.filed;
    filed.notes.extend(forge.take_notices());
    Ok(Filed { requests: forge.take_planned(), ..filed })
}

fn work(desk: &mut Desk, database: &Database, options: &FileOptions, settings: &Settings) -> Result<()> {
    let mut reading = database.open(IfMissing::Fail)?;
    let store = &reading.read()?;
    let view = &View::open(store)?;
    let (lanes, stored) = (&analyse_lanes(store, view, settings)?, view.ledger(store)?);
    // A run that came in a moment ago may open an incident whose id is not stored yet.
    let is_stored = |id| options.dry_run || stored.get(id).is_some();
    let mut followed = Followed::new(view, lanes, stored.clone(), settings);
    let mut ledger = followed.ledgers[1].clone();
    ledger.commits_mut().for_each(|commit| *commit = followed.numbering.rank(*commit));
    ledger.incidents.retain(|incident| is_stored(incident.id));
    if let Some(&unknown) = options.only.iter().find(|&&id| ledger.get(id).is_none()) {
        return Err(TriageError::NoSuchIncident(unknown).into());
    }

    let claims = Claims::new(&view.lineage);
    // The turn comes first, so that what its last holder opened is listed.
    if ledger
        .incidents
        .iter()
        .any(|it| is_due(it, desk, options, settings) && !is_held_back(it, options, settings))
    {
        desk.take_turn()?;
    }
    desk.load()?;
    let splits = desk.splits(&ledger, &claims);
    desk.pass_on(&splits, &mut ledger)?;
    let mut words = desk.adopt(&ledger, &claims)?;
    words.extend(desk.listen(&ledger));
    desk.pass_on(&words, &mut ledger)?;
    if !splits.is_empty() || !words.is_empty() {
        followed = Followed::new(view, lanes, ledger.clone(), settings);
    }
    desk.hand_over(&ledger)?;

    let incidents = followed.ledgers[1]
        .incidents
        .iter()
        .filter(|incident| ledger.get(incident.id).is_some())
        .cloned()
        .collect();
    let cases = Cases::new(view, Ledger { incidents }, &followed.numbering, settings, Vec::new());
    let writer = Writer::new(
        Reporter { store, view, lanes, followed: &followed, settings },
        &cases,
        &claims,
        desk.forge,
    );
    let mut summaries = desk.summaries();
    let mut new: Vec<&Case> =
        cases.open().into_iter().filter(|case| is_due(&case.incident, desk, options, settings)).collect();
    let held = new
        .extract_if(.., |case| is_held_back(&case.incident, options, settings))
        .map(|case| case.incident.id.to_string());
    if let held @ [_, ..] = &held.collect::<Vec<_>>()[..] {
        desk.filed.notes.push(format!(
            "held back until `stepwatch work` has confirmed them: incident {}",
            held.join(", ")
        ));
    }
    let is_flood = options.only.is_empty() && new.len() > options.max_new.unwrap_or(settings.issues.max_new);
    if is_flood {
        desk.attempt(|desk| desk.open_summary(&new, &writer))?;
    } else {
        // In the order of history, so that a later incident can link to an earlier one.
        new.sort_by_key(|case| case.incident.id);
        new.iter().try_for_each(|case| desk.attempt(|desk| desk.open(case, &writer)))?;
    }
    desk.end_turn()?;
    if !new.is_empty() && !options.dry_run {
        desk.list()?;
    }
    desk.close_duplicates(&ledger, &claims)?;

    for case in &cases.cases {
        let id = case.incident.id;
        let is_handed_over =
            ledger.survivor(id).is_some_and(|it| it.id != id && desk.number_of(it.id) == desk.number_of(id));
        if !is_handed_over {
            desk.attempt(|desk| desk.tend(case, &writer))?;
        }
    }
    summaries.extend(desk.summaries());
    summaries.into_iter().try_for_each(|number| desk.attempt(|desk| desk.tend_summary(number, &writer)))?;
    desk.note_orphans();
    for incident in options.only.iter().filter_map(|&id| ledger.get(id)) {
        if incident.state != IncidentState::Open && desk.number_of(incident.id).is_none() {
            desk.filed.notes.push(format!("incident {} is not open, so it was not filed", incident.id));
        }
    }
    Ok(())
}

/// Whether an incident is to get an issue now.
fn is_due(incident: &TrackedIncident, desk: &Desk, options: &FileOptions, settings: &Settings) -> bool {
    let link = desk.links.get(&incident.id);
    if incident.state != IncidentState::Open {
        return false;
    } else if !options.only.is_empty() {
        return options.only.contains(&incident.id) && link.is_none_or(|link| link.is_summary);
    }
    link.is_none()
        && (options.historical || !incident.historical)
        && (settings.issues.improvements || incident.direction == Direction::Regression)
}

/// Naming an incident, or triaging it as open, is a person's word that it is real.
fn is_held_back(incident: &TrackedIncident, options: &FileOptions, settings: &Settings) -> bool {
    let is_vouched_for =
        !options.only.is_empty() || incident.members.iter().any(|it| it.verdict == Some(Verdict::Open));
    settings.issues.only_confirmed && !incident.is_confirmed() && !is_vouched_for
}
