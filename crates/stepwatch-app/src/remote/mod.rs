//! The use cases that `--server` sends to a server in place of a store.

mod connection;
mod jobs;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwatch_analysis::CompareOptions;
use stepwatch_formats::ReadOptions;
use stepwatch_model::comparison::ComparisonTable;
use stepwatch_model::{IncidentId, IncidentState};

pub use self::connection::ServerError;
use self::connection::{Connection, Repeat};
use crate::Settings;
use crate::json::SavedComparison;
use crate::stored::{Error, IngestOptions, Ingested, Outline, Result, StoredSides, Triage, ingest};
use crate::wire::{AnalysisState, Page, Receipt, SentUpload, TriageRequest, UploadContext};

/// One project of one server.
pub struct Server {
    connection: Connection,
    /// The path of its routes.
    project: String,
}

/// A comparison as a server gave it.
pub struct RemoteComparison {
    pub table: ComparisonTable,
    /// On the reading and the choice of the sides.
    pub notes: Vec<String>,
    /// What `--json` prints.
    pub json: Value,
}

#[derive(Deserialize)]
pub struct RemoteTriage {
    pub incidents: Vec<Value>,
    pub outlines: Vec<Outline>,
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn with_states(states: &[IncidentState]) -> String {
    format!("state={}", states.iter().map(|state| state.as_str()).collect::<Vec<_>>().join(","))
}

impl Server {
    /// `tell` hears what the user should know while a request waits.
    pub fn new(url: &str, project: &str, tell: fn(&str)) -> Result<Self> {
        Ok(Self {
            connection: Connection::new(url, tell)?,
            project: format!("/projects/{}", encoded(project)),
        })
    }

    fn foreign(&self, cause: impl ToString) -> Error {
        ServerError::Foreign { server: self.connection.url.clone(), cause: cause.to_string() }.into()
    }

    fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        let answer = self.connection.exchange(&format!("{}{route}", self.project), None, Repeat::Harmless)?;
        serde_json::from_slice(&answer).map_err(|error| self.foreign(error))
    }

    fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize, repeat: Repeat) -> Result<T> {
        let body = serde_json::to_vec(body).map_err(|error| Error::Output(error.into()))?;
        let answer = self.connection.exchange(&format!("{}{route}", self.project), Some(body), repeat)?;
        serde_json::from_slice(&answer).map_err(|error| self.foreign(error))
    }

    /// `route` has a query already.
    fn all_pages<T: DeserializeOwned>(&self, route: &str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            let page: Page<T> = self.get(&format!("{route}&limit=1000&offset={}", items.len()))?;
            let is_last = page.next_offset.is_none() || page.items.is_empty();
            items.extend(page.items);
            if is_last {
                return Ok(items);
            }
        }
    }

    pub fn ingest(
        &self,
        files: &[PathBuf],
        reading: ReadOptions,
        options: &IngestOptions,
        settings: &Settings,
    ) -> Result<Ingested> {
        ingest::send(self, files, reading, options, settings)
    }

    pub(crate) fn upload_context(&self) -> Result<UploadContext> {
        self.get("/uploads/context")
    }

    pub(crate) fn upload(&self, upload: &SentUpload) -> Result<Receipt> {
        self.post("/uploads", upload, Repeat::Harmless)
    }

    /// Waits until all that has been uploaded so far is analysed. Returns whether that happened in time.
    pub fn await_analysis(&self, longest: Duration) -> Result<bool> {
        let (start, mut state) = (Instant::now(), self.get::<AnalysisState>("/analysis")?);
        let wanted = state.revision;
        while state.analysed_revision < wanted && start.elapsed() < longest {
            std::thread::sleep(
                (start.elapsed() / 4).clamp(Duration::from_millis(50), Duration::from_secs(2)),
            );
            state = self.get("/analysis")?;
        }
        Ok(state.analysed_revision >= wanted)
    }

    /// What a person should know of the project's history, such as gaps in its ancestry.
    pub fn notes(&self) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Overview {
            notes: Vec<String>,
        }
        Ok(self.get::<Overview>("")?.notes)
    }

    /// As `incidents --json` lists them. With no states, all.
    pub fn incidents(&self, states: &[IncidentState]) -> Result<Vec<Value>> {
        self.all_pages(&format!("/incidents?{}", with_states(states)))
    }

    /// Worst first.
    pub fn outlines(&self, states: &[IncidentState], most_series: usize) -> Result<Vec<Outline>> {
        self.all_pages(&format!("/inbox?{}&most_series={most_series}", with_states(states)))
    }

    /// As `analyze --json` lists them.
    pub fn changes(&self) -> Result<Vec<Value>> {
        self.all_pages("/changes?")
    }

    /// What `report --json` prints.
    pub fn report(&self, id: IncidentId) -> Result<Value> {
        self.get(&format!("/incidents/{id}/report"))
    }

    pub fn triage(&self, ids: &[IncidentId], triage: Triage) -> Result<RemoteTriage> {
        let Triage { benchmarks, split, merge_into, verdict, cause, note } = triage;
        let (ids, merge_into) = (ids.iter().map(|id| id.0).collect(), merge_into.map(|id| id.0));
        let verdict = verdict.map(|verdict| verdict.as_str().into());
        self.post(
            "/triage",
            &TriageRequest { ids, verdict, benchmarks, split, merge_into, cause, note },
            Repeat::Harmful,
        )
    }

    pub fn compare(
        &self,
        sides: &StoredSides,
        (reading, options): (ReadOptions, CompareOptions),
        settings: &Settings,
    ) -> Result<RemoteComparison> {
        let (request, mut notes) = sides.request(reading, options, settings)?;
        let mut json: Value = self.post("/comparisons", &request, Repeat::Harmless)?;
        let fields = json.as_object_mut().ok_or_else(|| self.foreign("the answer is no object"))?;
        let count = fields.remove("side_note_count").and_then(|it| it.as_u64()).unwrap_or(0) as usize;
        let mut own = Vec::<String>::deserialize(&json["notes"]).map_err(|error| self.foreign(error))?;
        notes.extend(own.drain(..count.min(own.len())));
        json["notes"] = own.clone().into();
        let saved = SavedComparison::deserialize(&json).map_err(|error| self.foreign(error))?;
        json["notes"] = [&notes[..], &own].concat().into();
        Ok(RemoteComparison {
            table: saved.into_table().map_err(|problem| self.foreign(problem))?,
            notes,
            json,
        })
    }

    pub fn export(&self, out: &mut dyn Write) -> Result<()> {
        self.download("/export", out)
    }

    pub fn copy_artifact(&self, id: i64, out: &mut dyn Write) -> Result<()> {
        self.download(&format!("/artifacts/{id}"), out)
    }

    fn download(&self, route: &str, out: &mut dyn Write) -> Result<()> {
        let mut answer = io::BufReader::new(self.connection.stream(&format!("{}{route}", self.project))?);
        loop {
            let broken = |error| ServerError::Unreachable {
                server: self.connection.url.clone(),
                cause: format!("its answer broke off ({error}), so the output is not whole"),
            };
            let piece = io::BufRead::fill_buf(&mut answer).map_err(broken)?;
            let length = piece.len();
            if length == 0 {
                return Ok(());
            }
            out.write_all(piece).map_err(Error::Output)?;
            io::BufRead::consume(&mut answer, length);
        }
    }
}
