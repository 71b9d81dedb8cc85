//! Stores an upload that came over the network. Nothing in it is trusted to be in range.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use stepwatch_formats::{ColumnSort, clean_text};
use stepwatch_git::{GitCommit, LinkedCommit, looks_like_hash};
use stepwatch_model::CommitIndex;
use stepwatch_store::{IfMissing, StoreError, StoredFile, StoredSeries};

use super::Sink;
use super::artifacts::{Attached, Attachment, is_address};
use super::entering::{Ancestry, Arrival};
use super::site::Revision;
use super::writer::Writer;
use crate::Settings;
use crate::stored::branches::MainNames;
use crate::stored::commits::FirstParents;
use crate::stored::{Database, Error, Result, browse};
use crate::wire::{self, Receipt, SentArtifact, SentCommit, SentLink, SentRun, SentUpload, UploadContext};

const MOST_LINKED: usize = 200;
const MOST_GAPS: usize = 50;

/// It lacks `max_body`.
pub fn upload_context(database: &Database, settings: &Settings) -> Result<UploadContext> {
    let context = browse(database, settings, |browser| {
        let lineage = &browser.view.lineage;
        let mut commits: Vec<_> = lineage.ranks().map(|rank| lineage.commit(rank)).collect();
        commits.sort_by_key(|it| Reverse(it.position));
        let linked = commits.iter().filter_map(|it| it.parent.and(it.hash.clone()));
        let gaps: Vec<_> = lineage.gaps().filter_map(|it| it.hash.clone()).collect();
        Ok(UploadContext {
            column_sorts: browser.store.column_sorts()?,
            linked_commits: linked.take(MOST_LINKED).collect(),
            gaps: gaps.into_iter().rev().take(MOST_GAPS).collect(),
            oldest_time: commits.iter().filter_map(|it| it.time).min().map(|time| time.to_string()),
            max_body: 0,
        })
    });
    match context {
        Err(Error::Store(StoreError::NoSuchProject { .. })) => Ok(UploadContext::default()),
        context => context,
    }
}

pub fn receive(database: &Database, upload: &SentUpload, settings: &Settings) -> Result<Receipt> {
    if upload.runs.is_empty() {
        return Err(Error::Refused("the upload has no runs".into()));
    }
    let mut revisions: Vec<Revision> = upload.commits.iter().map(revision).collect::<Result<_>>()?;
    let mut places: HashMap<String, u32> = revisions.iter().map(|it| it.name.clone()).zip(0..).collect();
    let main = MainNames::given(upload.main_branch.as_slice(), settings);
    let mut lanes: BTreeMap<_, Vec<(CommitIndex, &SentRun)>> = BTreeMap::new();
    for run in &upload.runs {
        let place = places.entry(wire::name(&run.commit, "a run's `commit`")?).or_insert_with_key(|name| {
            revisions.push(Revision { name: name.clone(), ..Revision::default() });
            revisions.len() as u32 - 1
        });
        let branch = run.branch.as_deref().and_then(|branch| main.stored(&clean_text(branch)));
        lanes
            .entry((wire::labels(&run.config, "`config`")?, branch))
            .or_default()
            .push((CommitIndex(*place), run));
    }
    let links = Links::new(upload.ancestry.iter().flat_map(|it| &it.commits))?;
    let ancestry = upload.ancestry.as_ref().map(|sent| {
        let tips = sent.tips.iter().chain(&sent.main_tip).map(|it| hash(it)).collect::<Result<_>>()?;
        Ok::<_, Error>(Ancestry {
            source: &links,
            tips,
            main_tip: sent.main_tip.as_deref().map(hash).transpose()?,
        })
    });
    if let Some(sort) = upload.column_sorts.values().find(|sort| sort.parse::<ColumnSort>().is_err()) {
        return Err(Error::Refused(format!(
            "a column is sorted as `config`, `fact` or `ignored`, not `{sort}`"
        )));
    }
    let arrival = Arrival {
        revisions: &revisions,
        ancestry: ancestry.transpose()?,
        run_id: upload.run_id.as_deref().map(|id| wire::name(id, "`run_id`")).transpose()?,
        is_history: upload.history,
        column_sorts: upload.column_sorts.clone(),
        repository_url: upload.repository_url.as_deref().and_then(stepwatch_git::web_url),
    };

    let mut store = database.open(IfMissing::Create)?;
    let (store, memory) = (store.write_or_start()?, database.memory());
    let mut writer = Writer::new(&store, &memory, &arrival)?;
    for ((config, branch), runs) in lanes {
        let lane = &mut writer.lane(&config, branch.as_deref())?;
        for (commit, run) in runs {
            let content = run.content(|StoredSeries { benchmark, metric, meaning }| {
                writer.slot(lane, &benchmark, &metric, meaning)
            })?;
            let attachments =
                run.artifacts.iter().map(|it| attachment(it, &mut writer)).collect::<Result<_>>()?;
            writer.run(lane, commit, content, attachments)?;
        }
    }
    let receipt = writer.finish()?;
    store.commit()?;
    Ok(receipt)
}

/// A worker gives these to git.
fn hash(text: &str) -> Result<String> {
    if looks_like_hash(text) && [40, 64].contains(&text.len()) {
        Ok(text.to_ascii_lowercase())
    } else {
        Err(Error::Refused(format!("`{text}` is not a full hash")))
    }
}

fn revision(sent: &SentCommit) -> Result<Revision> {
    Ok(Revision {
        name: wire::name(&sent.name, "a commit's `name`")?,
        hash: sent.hash.as_deref().map(hash).transpose()?,
        time: sent.time.as_deref().map(wire::time).transpose()?,
        subject: sent.subject.clone(),
    })
}

fn attachment(sent: &SentArtifact, writer: &mut Writer) -> Result<Attachment<StoredFile>> {
    let name = wire::name(&sent.name, "an artifact's `name`")?;
    let refused = |problem: &str| Error::Refused(format!("the artifact `{name}` {problem}"));
    let attached = match (&sent.url, &sent.file, &sent.content) {
        (Some(url), None, None) if is_address(url) => Attached::Link(url.clone()),
        (None, Some(file), Some(content)) => {
            let bytes = BASE64_STANDARD.decode(content).map_err(|_| refused("is not in Base64"))?;
            let file = file.rsplit(['/', '\\']).next().unwrap_or_default();
            Attached::File(writer.file(file, &mut Cursor::new(bytes))?)
        }
        _ => return Err(refused("needs either a `url` such as https://…, or `file` and `content`")),
    };
    Ok(Attachment { name, benchmark: sent.benchmark.as_deref().map(clean_text), attached })
}

/// Stands in for the client's clone.
struct Links(HashMap<String, LinkedCommit>);

impl Links {
    fn new<'a>(sent: impl Iterator<Item = &'a SentLink>) -> Result<Self> {
        let link = |sent: &SentLink| {
            let time = sent.time.as_deref().map(wire::time).transpose()?;
            let commit = GitCommit { hash: hash(&sent.hash)?, time, subject: sent.subject.clone() };
            Ok((
                commit.hash.clone(),
                LinkedCommit { commit, parent: sent.parent.as_deref().map(hash).transpose()? },
            ))
        };
        sent.map(link).collect::<Result<_>>().map(Self)
    }
}

impl FirstParents for Links {
    fn walk(&self, tip: &str, is_wanted: &mut dyn FnMut(&GitCommit) -> bool) -> Result<Vec<LinkedCommit>> {
        let line = std::iter::successors(self.0.get(tip), |link| self.0.get(link.parent.as_ref()?));
        // The count ends a cycle.
        Ok(line.take(self.0.len()).take_while(|link| is_wanted(&link.commit)).cloned().collect())
    }
}
