//! Two sides compared: whole for a command, and a page at a time for a person.

use serde::{Deserialize, Serialize};
use stepwatch_model::Labels;
use stepwatch_model::comparison::Comparison;
use stepwatch_model::phrases::first_few;
use stepwatch_report::comparison::phrases::{self, Qualifiers};
use stepwatch_report::comparison::{Section, sections};
use utoipa::{IntoParams, ToSchema};

use super::{Written, written};
use crate::json::comparison::{ComparisonJson, TableJson, table};
use crate::stored::browse::Words;
use crate::stored::{Browser, Compared, Result};
use crate::wire::{ComparisonRequest, GitHints, Judging, Paging, SentSide};

/// Of the names that only one side has.
const MOST_NAMES: usize = 20;

/// What `stepwatch compare --json` prints.
#[derive(Serialize, ToSchema)]
pub struct ComparisonAnswer<'a> {
    #[serde(flatten)]
    table: TableJson<'a>,
    /// How many of the first `notes` are on the choice of the sides.
    side_note_count: usize,
}

pub fn comparison_answer(compared: &Compared) -> Result<Written> {
    written(&ComparisonAnswer {
        table: table(&compared.table, &compared.notes),
        side_note_count: compared.notes.len(),
    })
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ComparisonQuery {
    /// A stored commit, or a branch for its newest.
    base: String,
    diff: String,
    /// The least change that matters, as a fraction. By default it is the policy's.
    threshold: Option<f64>,
    /// Words that a listed benchmark, metric or config must hold.
    q: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ComparisonPage<'a> {
    answer: String,
    tally: String,
    warnings: Vec<String>,
    notes: Vec<String>,
    /// The most urgent first.
    items: Vec<ComparisonRow<'a>>,
    total: usize,
    next_offset: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct ComparisonRow<'a> {
    #[serde(flatten)]
    comparison: ComparisonJson<'a>,
    /// The heading that it is listed under.
    section: &'static str,
    text: RowText,
}

/// A row's cells as the terminal shows them.
#[derive(Serialize, ToSchema)]
struct RowText {
    qualifier: String,
    base: String,
    diff: String,
    change: String,
    interval: String,
    samples: String,
    /// About how many a side would decide.
    needed: String,
    remark: Option<String>,
}

impl Browser<'_> {
    pub fn comparison_json(&self, query: ComparisonQuery, config: Labels, paging: Paging) -> Result<Written> {
        let [base, diff] = [query.base, query.diff]
            .map(|name| SentSide { commit: Some(name.trim().into()), ..SentSide::default() });
        let judging = Judging { threshold: query.threshold, ..Judging::default() };
        let compared =
            self.comparison(&ComparisonRequest { base, diff, config, judging, git: GitHints::default() })?;
        let table = &compared.table;
        let (qualifiers, words) = (Qualifiers::new(table), Words::of(query.q.as_deref()));
        let fits = |(_, it): &(Section, &Comparison)| {
            words.are_in(|word| {
                format!("{} {} {}", it.benchmark, it.metric, qualifiers.of(it)).to_lowercase().contains(word)
            })
        };
        let rows = sections(table)
            .into_iter()
            .flat_map(|(section, all)| all.into_iter().map(move |it| (section, it)));
        let page = paging.page(rows.filter(fits)).map(|(section, it)| {
            let [base, diff] = it.medians.map(|median| it.unit.format(median));
            let [change, interval, samples, needed] =
                [phrases::change, phrases::interval, phrases::samples, phrases::needed].map(|say| say(it));
            let remark = phrases::remark(it).filter(|_| section != Section::Unchanged);
            let text = RowText {
                qualifier: qualifiers.of(it),
                base,
                diff,
                change,
                interval,
                samples,
                needed,
                remark,
            };
            ComparisonRow { comparison: it.into(), section: section.title(), text }
        });

        let one_sided = phrases::not_compared(table).into_iter().map(|(title, names)| {
            format!("{title}: {}", first_few(names, MOST_NAMES, |name| name.to_string()))
        });
        let legend =
            table.comparisons.iter().any(phrases::is_estimated).then(|| phrases::ESTIMATE_LEGEND.into());
        let notes = (compared.notes.iter().cloned().chain(phrases::geometric_means(table)).chain(one_sided))
            .chain([phrases::threshold(table)])
            .chain(legend)
            .chain(table.notes.iter().cloned());
        let [answer, tally] = phrases::headline(table);
        written(&ComparisonPage {
            answer,
            tally,
            warnings: table.machine_differences.iter().map(phrases::machine_difference).collect(),
            notes: notes.collect(),
            items: page.items,
            total: page.total,
            next_offset: page.next_offset,
        })
    }
}
