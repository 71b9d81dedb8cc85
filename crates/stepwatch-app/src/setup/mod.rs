//! Writes a repository's first settings and CI workflow. `docs/init.md` has the rules.
//!
//! The `harnesses` look at the repository's `tree` and give a `recipe`. The `settings_file` holds its commands. The
//! `workflow` for the repository's `host` only installs stepwatch from its `origin` and calls `stepwatch ci`. The
//! `advice` is what the user may have to type next.

mod advice;
mod harnesses;
mod host;
mod origin;
mod recipe;
mod settings_file;
mod tree;
mod workflow;

use std::fs;
use std::path::{Path, PathBuf};

pub use harnesses::{Recognised, harness_names};
pub use stepwatch_forge::ForgeKind;
use stepwatch_git::{GitError, Repository};

use self::host::Host;
use self::origin::Origin;
use self::tree::Tree;
use crate::CommandLine;
use crate::settings::FILE_NAME;

#[derive(Debug, Default)]
pub struct SetupOptions {
    pub harness: Option<String>,
    /// The user's own commands, in place of a harness's.
    pub build: Option<CommandLine>,
    pub measure: Option<CommandLine>,
    pub results: Option<PathBuf>,
    pub forge: Option<ForgeKind>,
    /// The labels of the team's own runners. With none, the forge's are used.
    pub queues: Vec<String>,
    pub server: Option<String>,
    pub project: Option<String>,
    /// The git repository that the workflow installs stepwatch from.
    pub install_from: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("cannot set this folder up: {0}; run `stepwatch init` in a clone of the repository to measure")]
    Git(#[from] GitError),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("{0}")]
    Refused(String),
}

#[derive(Debug)]
pub struct PlannedFile {
    /// From the repository's root, with forward slashes.
    pub path: String,
    pub text: String,
}

/// What `init` writes and says.
#[derive(Debug)]
pub struct Setup {
    root: PathBuf,
    /// There is none for a command of the user's own.
    pub harness: Option<Recognised>,
    pub forge: Option<ForgeKind>,
    pub files: Vec<PlannedFile>,
    /// What is left for the user to do, in order.
    pub next: Vec<String>,
    pub notes: Vec<String>,
}

impl Setup {
    /// For the repository that `folder` is in.
    pub fn plan(folder: &Path, options: &SetupOptions) -> Result<Self, SetupError> {
        let repository = Repository::open(folder)?;
        let tree = Tree::read(&repository.root()?);
        let (harness, mut recipe) = harnesses::choose(&tree, options)?;
        let (host, mut notes) =
            (Host::find(&repository, &tree, options.forge), std::mem::take(&mut recipe.notes));
        let mut files =
            vec![PlannedFile { path: FILE_NAME.into(), text: settings_file::text(&recipe, &host) }];
        let mut next = vec!["Try the commands in stepwatch.toml: stepwatch measure".into()];
        next.extend(advice::import(&repository, &tree, &recipe, options));
        match host.kind {
            Some(kind) => {
                let origin = Origin::find(options.install_from.as_deref())?.unwrap_or_else(|| {
                    // It writes both files anew, so it comes before any step that leads to editing them.
                    if options.queues.is_empty() {
                        next.insert(0, advice::name_origin(options));
                    }
                    Origin::Registry
                });
                let workflow = workflow::plan(kind, &workflow::Parts { tree: &tree, host: &host, recipe: &recipe, origin, options })?;
                files.push(workflow.file);
                next.extend(workflow.next);
            }
            None => notes.push(
                "neither the remote `origin` nor a CI file shows the forge, so there is no workflow; name one with \
                 --forge, or have your CI call `stepwatch ci --measure`"
                    .into(),
            ),
        }
        next.push(format!("Commit {}, and push.", if files.len() > 1 { "both files" } else { "the file" }));
        Ok(Self { root: tree.root, harness, forge: host.kind, files, next, notes })
    }

    /// Writes all files or none. One that is there and differs is replaced only by `force`.
    pub fn write(&self, force: bool) -> Result<(), SetupError> {
        let is_in_the_way = |file: &&PlannedFile| {
            let path = self.root.join(&file.path);
            let is_same =
                || fs::read_to_string(&path).is_ok_and(|text| text.replace("\r\n", "\n") == file.text);
            path.symlink_metadata().is_ok() && !is_same()
        };
        if let Some(file) = self.files.iter().find(is_in_the_way).filter(|_| !force) {
            return Err(SetupError::Refused(format!(
                "{} is there already, so nothing was written; --dry-run shows what would be, and --force replaces it",
                file.path
            )));
        }
        let unwritable = |path: &Path| {
            let path = path.to_owned();
            move |cause| SetupError::Write { path, cause }
        };
        let paths: Vec<PathBuf> = self.files.iter().map(|file| self.root.join(&file.path)).collect();
        for folder in paths.iter().filter_map(|path| path.parent()) {
            fs::create_dir_all(folder).map_err(unwritable(folder))?;
        }
        for (path, file) in paths.iter().zip(&self.files) {
            // A link that came with the clone could lead anywhere.
            if path.is_symlink() {
                fs::remove_file(path).map_err(unwritable(path))?;
            }
            fs::write(path, &file.text).map_err(unwritable(path))?;
        }
        Ok(())
    }
}

/// The settings for a folder's files alone, with no word from git. The fuzzer starts here.
pub fn settings_for(folder: &Path, options: &SetupOptions) -> Result<String, SetupError> {
    let (_, recipe) = harnesses::choose(&Tree::read(folder), options)?;
    Ok(settings_file::text(&recipe, &Host::default()))
}
