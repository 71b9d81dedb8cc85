//! An incident as the body of an issue: what to act on first, the evidence folded away below.

mod case;
mod evidence;
mod links;
mod listing;
mod machine_code;
mod news;
mod overview;
mod repro;
mod table;
pub(crate) mod text;
mod trials;

use std::collections::BTreeMap;

use stepwatch_model::{Change, CommitIndex, Incident, IncidentId, Labels, Rules, Timestamp, short_id};

use self::evidence::Evidence;
use self::links::Links;
pub(crate) use self::listing::listing;
pub use self::news::flood_summary;
pub(crate) use self::news::news;
use self::table::Row;
pub(crate) use self::trials::findings;
use crate::source::Source;
use crate::title::Title;
use crate::wording::{self, count};
use crate::{Case, IssueBody, IssueOptions, Report, ReportFile};

/// GitHub refuses a body of more than 65,536 characters. The rest is left for whoever files it.
const MOST_BYTES: usize = 60_000;
/// Rows on the first screen.
const OPEN_ROWS: usize = 8;
const MOST_ROWS: usize = 1000;
const SHORTEST_ROW: usize = 60;
/// Changes whose evidence is shown, and the fewest before rows must give way instead.
const MOST_EVIDENCE: usize = 20;
const LEAST_EVIDENCE: usize = 5;

/// What every section of one incident's page draws on.
struct Page<'a> {
    report: &'a Report<'a>,
    incident: &'a Incident,
    /// What a store knows of it.
    case: Option<&'a Case>,
    /// Present when the page is the body of an issue.
    issue: Option<&'a IssueOptions<'a>>,
    /// Largest first.
    changes: Vec<&'a Change>,
    largest_by_config: BTreeMap<&'a Labels, &'a Change>,
    is_only_time: bool,
    source: Option<Source>,
    links: Links,
    /// The section on machine code, which has a share of the room to itself.
    code: String,
}

pub(crate) fn files(report: &Report, incident: &Incident, case: Option<&Case>) -> Vec<ReportFile> {
    let (IssueBody { text, .. }, graphs) = fitted(report, incident, case, None);
    [page_file(incident.id, text)].into_iter().chain(graphs).collect()
}

pub(crate) fn closed_file(report: &Report, case: &Case) -> ReportFile {
    let title = case.title(&report.history.commits).render(text::prose);
    page_file(case.incident.id, format!("# [Perf] {title}\n\n{}", case::without_changes(report, case, None)))
}

fn page_file(id: IncidentId, contents: String) -> ReportFile {
    ReportFile { path: format!("incident-{id}.md"), contents }
}

pub(crate) fn issue_body(report: &Report, case: &Case, options: &IssueOptions) -> IssueBody {
    match report.incident_of(case) {
        Some(incident) => fitted(report, incident, Some(case), Some(options)).0,
        None => IssueBody { text: case::without_changes(report, case, Some(options)), is_cut: false },
    }
}

/// A link to another incident: to its file, or on a forge to its issue if it has one.
fn incident_link(id: IncidentId, issue: Option<&IssueOptions>) -> String {
    match issue {
        None => format!("[incident {id}](incident-{id}.md)"),
        Some(issue) => issue_reference(id, issue.numbers),
    }
}

fn issue_reference(id: IncidentId, numbers: &BTreeMap<IncidentId, u64>) -> String {
    numbers.get(&id).map_or_else(|| format!("incident {id}"), |number| format!("#{number}"))
}

/// The page within its size limit, and the graphs that it shows.
fn fitted(
    report: &Report,
    incident: &Incident,
    case: Option<&Case>,
    issue: Option<&IssueOptions>,
) -> (IssueBody, Vec<ReportFile>) {
    let changes = report.changes_of(incident);
    let key = |change| &report.series_of(change).key;
    let most_bytes = issue.map_or(MOST_BYTES, |issue| issue.most_bytes);
    let page = Page {
        code: case
            .map(|case| machine_code::section(case, most_bytes.min(MOST_BYTES) / 3))
            .unwrap_or_default(),
        report,
        incident,
        case,
        issue,
        // The last entry for a key is the one that stays.
        largest_by_config: changes.iter().rev().map(|&change| (&key(change).config, change)).collect(),
        is_only_time: changes.iter().all(|&change| key(change).metric == "time"),
        changes,
        source: report.source(),
        links: Links::new(report.settings),
    };
    let most_rows = MOST_ROWS.max(most_bytes / SHORTEST_ROW);
    let mut rows: Vec<_> = page.changes.iter().take(most_rows).map(|it| Row::new(&page, it)).collect();
    let numbered = page.changes.iter().take(MOST_EVIDENCE).enumerate();
    let mut evidence: Vec<_> = numbered.map(|(place, it)| Evidence::new(&page, it, place)).collect();

    // Whole rows and sections are dropped, smallest change first, so that no table or fence is cut.
    let mut contents = page.render(&rows, &evidence);
    while contents.len() > most_bytes {
        if evidence.len() > LEAST_EVIDENCE || (rows.len() <= OPEN_ROWS && evidence.len() > 1) {
            evidence.pop();
        } else if rows.len() > 1 {
            rows.truncate(rows.len() - rows.len().div_ceil(20));
        } else {
            break;
        }
        contents = page.render(&rows, &evidence);
    }
    let body = IssueBody { text: contents, is_cut: rows.len() < page.changes.len() };
    (body, evidence.into_iter().filter_map(|it| it.graph_file).collect())
}

impl Page<'_> {
    fn render(&self, rows: &[Row], evidence: &[Evidence]) -> String {
        let title = Title::of(self.report, self.incident).render(text::prose);
        let mut page = if self.issue.is_some() { String::new() } else { format!("# [Perf] {title}\n\n") };
        page.extend(self.case.map(|case| case::cause(self.report, case)));
        page += &overview::lead(self);
        page += &overview::run_information(self);

        // Folding away a row or two would cost a click and save nothing.
        let (open, folded) = rows.split_at(if rows.len() > OPEN_ROWS + 2 { OPEN_ROWS } else { rows.len() });
        page += &table::by_group(self, open);
        if !folded.is_empty() {
            let summary = count(folded.len(), &format!("smaller {}", self.incident.direction.as_str()));
            page += &text::details(&summary, &table::by_group(self, folded));
        }
        page += &self.left_out(rows.len());
        page.extend(evidence.first().map(|largest| largest.graph.as_str()));
        page += &self.code;
        page.extend(self.case.map(case::artifacts));
        page += &repro::section(self);
        page.extend(self.case.map(case::log));

        page += "### Histograms and detection logic\n\n";
        if evidence.len() < self.changes.len() {
            page += &format!(
                "For the largest {} of {}.\n\n",
                evidence.len(),
                count(self.changes.len(), "change")
            );
        }
        page.extend(evidence.iter().map(|it| it.section.as_str()));
        page += &text::details("How to read this report", table::LEGEND);
        let rules = match self.report.findings.rules {
            Rules::Default => "default",
            Rules::Autofiler => "autofiler",
        };
        page + &format!(
            "<sub>Incident {}, found by stepwatch with the {rules} rules.</sub>\n",
            self.incident.id
        )
    }

    fn left_out(&self, shown: usize) -> String {
        let Some(next) = self.changes.get(shown) else { return String::new() };
        let rest = count(self.changes.len() - shown, &format!("more {}", self.incident.direction.as_str()));
        let listing = self.issue.and_then(|issue| issue.listing).map(crate::url::encode_address);
        let html = match self.html_address() {
            None if listing.is_some() => format!("The [list below]({})", listing.unwrap_or_default()),
            Some(address) if self.issue.is_some() => format!("The [full report]({address})"),
            Some(address) => format!("The [HTML report]({address})"),
            None if self.case.is_some() => format!("`stepwatch report {} --html FILE`", self.incident.id),
            None => "The HTML report (`--html`)".into(),
        };
        let largest = wording::size(next);
        format!("Left out to fit an issue: {rest}, the largest {largest}. {html} has them all.\n\n")
    }

    fn html_address(&self) -> Option<String> {
        if let Some(issue) = self.issue {
            return issue.full_report.map(crate::url::encode_address);
        }
        let path = crate::url::encode_path(self.report.html_link?);
        Some(format!("{path}#incident={}", self.incident.id))
    }

    /// The commit's id, linked where it can be.
    fn commit(&self, commit: CommitIndex) -> String {
        linked_commit(self.source.as_ref(), self.report.history.commits.id(commit))
    }
}

fn linked_commit(source: Option<&Source>, id: &str) -> String {
    text::link(&text::code(short_id(id)), source.and_then(|source| source.commit_named(id)).as_deref())
}

/// A commit's linked id, its time and its subject.
fn described_commit(
    source: Option<&Source>,
    id: &str,
    time: Option<Timestamp>,
    subject: Option<&str>,
) -> String {
    let time = time.map(|time| time.strftime("%Y-%m-%d %H:%M UTC").to_string());
    let subject = subject.map(|it| text::code(&wording::shorten(it, 100)));
    [Some(linked_commit(source, id)), time, subject].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
