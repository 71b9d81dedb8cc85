//! Where this stepwatch came from, so that CI can install the same one.

use std::path::Path;
use std::{env, fs};

use percent_encoding::percent_decode_str;
use stepwatch_git::Repository;
use toml::Table;

use super::SetupError;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The release workflow names the repository that a binary was built in.
const RELEASED_FROM: Option<&str> = option_env!("STEPWATCH_REPOSITORY");

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Registry,
    Git { url: String, revision: Option<String> },
}

impl Origin {
    pub fn find(given: Option<&str>) -> Result<Option<Self>, SetupError> {
        if let Some(given) = given {
            return Self::git(given).map(Some).ok_or_else(|| {
                SetupError::Refused(
                    "--install-from takes an address such as https://HOST/OWNER/stepwatch, with no password, and \
                     optionally `#` and a commit or tag"
                        .into(),
                )
            });
        }
        let released = || Self::git(&format!("{}#v{VERSION}", RELEASED_FROM?));
        Ok(cargo_record().as_deref().and_then(Self::recorded).or_else(released))
    }

    /// The newest commit of a local checkout that its remote has too.
    fn of_checkout(address: &str) -> Option<Self> {
        let folder = percent_decode_str(address.strip_prefix("file://")?).decode_utf8().ok()?;
        let folder = folder.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&folder);
        let checkout = Repository::open(Path::new(folder)).ok()?;
        let published = checkout.merge_base(&checkout.hash_of("HEAD")?, &checkout.hash_of("origin/HEAD")?)?;
        Self::git(&format!("{}#{published}", checkout.origin_url()?))
    }

    /// The text goes into a shell line and a workflow, so only an address that needs no quoting is taken.
    fn git(text: &str) -> Option<Self> {
        let (url, revision) =
            text.split_once('#').map_or((text, None), |(url, revision)| (url, Some(revision)));
        let url = url.split('?').next()?;
        let is_plain =
            |text: &str| text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-._~:/@".contains(&it));
        let has_secret = url.contains('@') && !url.starts_with("ssh://git@");
        let is_remote = ["https://", "http://", "ssh://"].iter().any(|scheme| url.starts_with(scheme));
        (is_remote
            && !has_secret
            && is_plain(url)
            && revision.is_none_or(|it| !it.is_empty() && is_plain(it)))
        .then(|| Self::Git { url: url.into(), revision: revision.map(Into::into) })
    }

    /// Cargo's record has a key such as `stepwatch 0.1.0 (git+https://host/path#commit)`.
    fn recorded(record: &str) -> Option<Self> {
        let table: Table = record.parse().ok()?;
        let start = format!("stepwatch {VERSION} (");
        let source = table
            .get("v1")?
            .as_table()?
            .keys()
            .find_map(|key| key.strip_prefix(&start)?.strip_suffix(')'))?;
        match source.split_once('+')? {
            ("git", address) => Self::git(address),
            ("path", address) => Self::of_checkout(address),
            ("registry" | "sparse", _) => Some(Self::Registry),
            _ => None,
        }
    }

    /// What follows `cargo install --locked`.
    pub fn arguments(&self) -> String {
        match self {
            Self::Registry => format!("stepwatch@{VERSION}"),
            Self::Git { url, revision: Some(revision) } => format!("--git {url} --rev {revision} stepwatch"),
            Self::Git { url, revision: None } => format!("--git {url} stepwatch"),
        }
    }

    /// Names a cached build.
    pub fn version(&self) -> String {
        match self {
            Self::Git { revision: Some(revision), .. } => revision.replace('/', "-"),
            _ => VERSION.into(),
        }
    }
}

/// `cargo install` keeps it above the `bin` folder.
fn cargo_record() -> Option<String> {
    fs::read_to_string(env::current_exe().ok()?.parent()?.parent()?.join(".crates.toml")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn installed_from(source: &str) -> Option<String> {
        let record =
            format!("[v1]\n\"other 1.0.0 (path+file:///a)\" = []\n\"stepwatch {VERSION} ({source})\" = []");
        Origin::recorded(&record).map(|origin| origin.arguments())
    }

    #[test]
    fn ci_installs_what_cargo_installed_here() {
        assert_eq!(
            installed_from("git+https://example.com/a/stepwatch?branch=next#4f2a9c1").unwrap(),
            "--git https://example.com/a/stepwatch --rev 4f2a9c1 stepwatch"
        );
        assert_eq!(
            installed_from("registry+https://example.com/index").unwrap(),
            format!("stepwatch@{VERSION}")
        );
    }

    #[test]
    fn a_place_that_ci_cannot_reach_or_a_secret_is_not_written_down() {
        for source in
            ["path+file:///nowhere", "git+file:///src#4f2a9c1", "git+https://me:secret@example.com/a#4f2a9c1"]
        {
            assert_eq!(installed_from(source), None, "{source}");
        }
    }
}
