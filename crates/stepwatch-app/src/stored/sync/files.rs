//! The files of one project on a data branch, and their names. A name holds its file's hash.
//!
//! ```text
//! README.md
//! projects/NAME/log/0000/0000017-HASH.jsonl
//! projects/NAME/samples/HA/HASH.json
//! projects/NAME/artifacts/HA/HASH
//! ```

use std::collections::BTreeMap;
use std::fmt::Display;

use stepwatch_git::{DataBranch, FileReader};

use crate::digest::sha256;
use crate::stored::{Error, Result};

/// Every file of the log and of samples states the format that it was written in.
pub(super) const FORMAT: u32 = 1;
pub(super) const README: &str = "README.md";
const PROJECTS: &str = "projects/";
/// A commit rewrites each folder that it adds to, so none may grow large.
const ENTRIES_PER_FOLDER: usize = 1000;
const ENTRY_HASH_DIGITS: usize = 16;

pub(super) struct Files<'a> {
    pub branch: &'a DataBranch<'a>,
    /// What messages call the branch.
    pub name: &'a str,
    pub tip: Option<&'a str>,
    folder: String,
    /// From each path to git's hash of the file.
    listing: BTreeMap<String, String>,
    reader: FileReader,
}

impl<'a> Files<'a> {
    pub fn open(branch: &'a DataBranch, name: &'a str, tip: Option<&'a str>, project: &str) -> Result<Self> {
        let listing = tip.map(|tip| branch.files(tip)).transpose()?.unwrap_or_default();
        let escaped = project.bytes().map(|byte| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        });
        let folder = format!("{PROJECTS}{}/", escaped.collect::<String>());
        Ok(Self { branch, name, tip, folder, listing, reader: branch.reader()? })
    }

    pub fn has(&self, path: &str) -> bool {
        self.listing.contains_key(path)
    }

    pub fn entry_path(&self, number: usize, sha256: &str) -> String {
        let (folder, hash) = (number / ENTRIES_PER_FOLDER, &sha256[..ENTRY_HASH_DIGITS]);
        format!("{}log/{folder:04}/{number:07}-{hash}.jsonl", self.folder)
    }

    pub fn samples_path(&self, sha256: &str) -> String {
        format!("{}samples/{}/{sha256}.json", self.folder, sha256.get(..2).unwrap_or_default())
    }

    pub fn artifact_path(&self, sha256: &str) -> String {
        format!("{}artifacts/{}/{sha256}", self.folder, sha256.get(..2).unwrap_or_default())
    }

    /// The number and path of each entry of the log, oldest first.
    pub fn entries(&self) -> Vec<(usize, String)> {
        self.listing.keys().filter_map(|path| Some((self.entry_number(path)?, path.clone()))).collect()
    }

    fn entry_number(&self, path: &str) -> Option<usize> {
        let (number, hash) = stem(path).split_once('-')?;
        let number = number.parse().ok()?;
        (is_hash(hash, ENTRY_HASH_DIGITS) && self.entry_path(number, hash) == path).then_some(number)
    }

    /// Keeps `sync` from adding to a branch that is something else.
    pub fn refuse_foreign(&self) -> Result<()> {
        let is_known = |path: &String| {
            if !path.starts_with(&self.folder) {
                return path == README || path.starts_with(PROJECTS);
            }
            let hash = stem(path);
            self.entry_number(path).is_some()
                || is_hash(hash, 64) && [self.samples_path(hash), self.artifact_path(hash)].contains(path)
        };
        let is_only_a_readme = self.listing.len() == 1 && self.has(README);
        match self.listing.keys().find(|path| is_only_a_readme || !is_known(path)) {
            None => Ok(()),
            Some(path) => Err(Error::Refused(format!(
                "{} has `{path}`, which stepwatch did not write, so nothing was synced; remove the file, or give \
                 --branch a new name",
                self.name
            ))),
        }
    }

    /// A file whose hash is the one in its name.
    pub fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        let Some(object) = self.listing.get(path) else { return Err(self.damaged(path, "it is missing")) };
        let contents = self.reader.read(object).map_err(|error| self.damaged(path, error))?;
        if sha256(&contents).starts_with(stem(path).rsplit('-').next().unwrap_or_default()) {
            Ok(contents)
        } else {
            Err(self.damaged(path, "it is not as it was written"))
        }
    }

    /// Checks the format that a JSON object states, before anything else of it is read.
    pub fn check_format(&self, path: &str, object: &[u8]) -> Result<()> {
        #[derive(serde::Deserialize)]
        struct Stated {
            format: u32,
        }
        let Stated { format } = serde_json::from_slice(object).map_err(|error| self.damaged(path, error))?;
        if format <= FORMAT {
            return Ok(());
        }
        Err(Error::Refused(format!(
            "a newer stepwatch wrote `{path}` on {} (format {format}; this one reads up to {FORMAT}), so nothing \
             was synced; upgrade stepwatch",
            self.name
        )))
    }

    pub fn damaged(&self, path: &str, cause: impl Display) -> Error {
        Error::Refused(format!(
            "`{path}` on {} is damaged ({cause}), so nothing was synced; revert the commit that did it",
            self.name
        ))
    }
}

/// The file's name without its extension.
fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default()
}

fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
