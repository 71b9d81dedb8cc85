//! Finds and loads `stepwatch.toml`.

mod code;
mod error;
mod issues;
mod lab;
mod server;
mod tables;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use code::CodeSettings;
pub use error::SettingsError;
pub(crate) use issues::is_account;
use issues::{Area, IssueSettings};
pub use lab::{CommandLine, LabSettings, parse_duration, parse_size};
pub use server::{ServedProject, ServerSettings};
use stepwatch_analysis::AnalysisSettings;
use stepwatch_forge::ForgeSettings;
use stepwatch_formats::read_handwritten;
use stepwatch_model::Rules;
use stepwatch_report::ReportSettings;
use tables::{SettingsFile, Source};
use unicode_normalization::UnicodeNormalization;

pub(crate) const FILE_NAME: &str = "stepwatch.toml";

#[derive(Debug, Default)]
pub struct Settings {
    pub(crate) rules: Rules,
    pub(crate) source: Source,
    pub(crate) analysis: AnalysisSettings,
    pub(crate) report: ReportSettings,
    pub forge: ForgeSettings,
    pub(crate) issues: IssueSettings,
    pub(crate) areas: Vec<Area>,
    pub lab: LabSettings,
    pub code: Vec<CodeSettings>,
    pub server: ServerSettings,
    /// A server uses them. It trusts neither its working folder nor an upload to name a repository.
    pub(crate) is_served: bool,
    file: Option<PathBuf>,
    source_path_line: Option<usize>,
}

impl Settings {
    /// The given file, else the nearest `stepwatch.toml` in the working folder or above, else the defaults.
    pub fn load(file: Option<&Path>) -> Result<Self, SettingsError> {
        let Some(file) = file.map(Path::to_owned).or_else(nearest_file) else {
            return Ok(Self::default());
        };
        let bytes = read_handwritten(&file)
            .map_err(|error| SettingsError::new(&file, None, format!("cannot read the settings: {error}")))?;
        Self::parse(&decode(&bytes, &file)?, file)
    }

    /// Where the settings came from.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    fn parse(text: &str, file: PathBuf) -> Result<Self, SettingsError> {
        let SettingsFile {
            rules,
            source,
            policy,
            machine,
            report,
            forge,
            issues,
            area,
            mut lab,
            code,
            server,
        } = toml::from_str(text).map_err(|error| SettingsError::from_toml(&file, text, &error))?;
        if let Some((set, problem)) = code.iter().find_map(|set| Some((set, set.get_ref().problem()?))) {
            return Err(SettingsError::new(&file, Some(error::line_at(text, set.span().start)), problem));
        }
        lab.work_dir = lab.work_dir.map(|folder| located(&folder, Some(&file)));
        Ok(Self {
            source_path_line: source.path.as_ref().map(|path| error::line_at(text, path.span().start)),
            rules,
            source,
            analysis: AnalysisSettings { policy, machine },
            report,
            forge,
            issues,
            areas: area,
            lab,
            code: code.into_iter().map(toml::Spanned::into_inner).collect(),
            server,
            is_served: false,
            file: Some(file),
        })
    }

    /// `source.path`, which is relative to the settings file.
    pub(crate) fn source_folder(&self) -> Result<Option<PathBuf>, SettingsError> {
        let Some(path) = &self.source.path else { return Ok(None) };
        let folder = located(path.get_ref().as_ref(), self.file());
        if folder.is_dir() {
            Ok(Some(folder))
        } else {
            Err(self.source_path_error(&folder, &"it is not a folder"))
        }
    }

    pub(crate) fn source_path_error(&self, folder: &Path, cause: &dyn Display) -> SettingsError {
        let problem = format!(
            "`source.path` leads to {}, but {cause}; name a clone of the measured repository, relative to this \
             file, or remove the key",
            folder.display()
        );
        SettingsError::new(self.file().unwrap_or(Path::new(FILE_NAME)), self.source_path_line, problem)
    }
}

/// A path of the settings is relative to their file, or with `~` to the home folder.
fn located(path: &Path, file: Option<&Path>) -> PathBuf {
    let base = file.and_then(Path::parent).filter(|base| !base.as_os_str().is_empty());
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.unwrap_or(Path::new(".")).join(path),
    }
}

fn nearest_file() -> Option<PathBuf> {
    let working_folder = std::env::current_dir().ok()?;
    working_folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file())
}

fn decode(bytes: &[u8], file: &Path) -> Result<String, SettingsError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|character| character == '\0' || (malformed && character == char::REPLACEMENT_CHARACTER))
    {
        Some(at) => {
            let problem = "this is not UTF-8 text; save the file as UTF-8".into();
            Err(SettingsError::new(file, Some(error::line_at(&text, at)), problem))
        }
        // The readers compose accents in names, and patterns must match those.
        None => Ok(text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect()),
    }
}

#[cfg(test)]
mod tests;
