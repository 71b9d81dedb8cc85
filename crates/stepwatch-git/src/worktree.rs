//! Checks commits out in folders of their own. The clone's own files, index and `HEAD` stay as they are.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::repository::finished;
use crate::{GitError, Repository};

/// Inside a hook these name the hook's repository, and a program in a worktree would act on that.
pub const REPOSITORY_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];

impl Repository {
    /// The folder that all worktrees of this clone share.
    pub fn home(&self) -> Result<PathBuf, GitError> {
        self.path("--git-common-dir")
    }

    /// The top folder of this checkout.
    pub fn root(&self) -> Result<PathBuf, GitError> {
        self.path("--show-toplevel")
    }

    fn path(&self, which: &str) -> Result<PathBuf, GitError> {
        Ok(self.run(&["rev-parse", "--path-format=absolute", which], "")?.trim_end_matches('\n').into())
    }

    /// With its submodules. `folder` is absolute, and must not exist.
    pub fn add_worktree(&self, folder: &Path, hash: &str) -> Result<(), GitError> {
        // Forced, since git still lists a worktree whose folder was deleted.
        let mut add = self.checking_out(&["worktree", "add", "--quiet", "--force", "--force", "--detach"]);
        finished(add.arg(folder).arg(hash).output()?)?;
        Self::open(folder)?.add_submodules(self.root().ok().as_deref())
    }

    /// It is no error if there is none.
    pub fn remove_worktree(&self, folder: &Path) -> io::Result<()> {
        if folder.exists() {
            fs::remove_dir_all(folder)
                .or_else(|_| unprotect(folder).and_then(|()| fs::remove_dir_all(folder)))?;
        }
        let _ = self.command(&["worktree", "remove", "--force", "--force"]).arg(folder).output();
        Ok(())
    }

    fn checking_out(&self, arguments: &[&str]) -> Command {
        // A hook is meant for the user's checkout, and a sparse one would lack what the build needs.
        let settings = ["-c", "core.hooksPath=/dev/null", "-c", "core.sparseCheckout=false"];
        let mut command = self.command(&[&settings, arguments].concat());
        command.env_remove("GIT_NO_LAZY_FETCH");
        command
    }

    /// `original` is the user's checkout of the same repository. Its submodules spare the network where they
    /// have the commit.
    fn add_submodules(&self, original: Option<&Path>) -> Result<(), GitError> {
        let listing = self.run(&["ls-files", "--stage", "-z"], "")?;
        let links = listing.split('\0').filter_map(|entry| {
            let (details, path) = entry.strip_prefix("160000 ")?.split_once('\t')?;
            Some((details.split(' ').next()?, path))
        });
        for (hash, path) in links {
            let local = original.map(|original| original.join(path)).filter(|it| it.join(".git").exists());
            let has_commit = |local: &&PathBuf| Self::open(local).is_ok_and(|it| it.hash_of(hash).is_some());
            let folder = self.folder().join(path);
            if let Some(local) = local.as_ref().filter(has_commit) {
                let mut clone = self.checking_out(&["clone", "--quiet", "--shared", "--no-checkout", "--"]);
                finished(clone.arg(local).arg(&folder).output()?)?;
                finished(
                    Self::open(&folder)?.checking_out(&["checkout", "--quiet", "--detach", hash]).output()?,
                )?;
            } else if self.folder().join(".gitmodules").exists() {
                // `--init` would write to the settings that the user's checkout shares.
                let update =
                    ["-c", "submodule.active=.", "submodule", "update", "--quiet", "--checkout", "--", path];
                let mut update = self.checking_out(&update);
                // With no remote, a relative address starts from the checkout, which is not this folder.
                if let (Some(original), Err(_)) = (original, self.run(&["remote", "get-url", "origin"], "")) {
                    update
                        .env("GIT_CONFIG_COUNT", "1")
                        .env("GIT_CONFIG_KEY_0", "remote.origin.url")
                        .env("GIT_CONFIG_VALUE_0", original);
                }
                finished(update.output()?)?;
            }
            if folder.join(".git").exists() {
                Self::open(&folder)?.add_submodules(local.as_deref())?;
            }
        }
        Ok(())
    }
}

/// Some build tools leave folders and files that may not be written, and so not removed.
fn unprotect(path: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_symlink() {
        let mut permissions = metadata.permissions();
        #[expect(clippy::permissions_set_readonly_false, reason = "it is about to be removed")]
        permissions.set_readonly(false);
        fs::set_permissions(path, permissions)?;
    }
    if metadata.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| unprotect(&entry?.path()))?;
    }
    Ok(())
}
