//! Finds the programs that the .NET form names.

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use stepwatch_formats::ReadError;

use super::keys::Coreclr;
use crate::benchfile::Origin;
use crate::benchfile::yaml::{Name, Problem};

const CORERUN: &str = if cfg!(windows) { "CoreRun.exe" } else { "corerun" };

#[derive(Default)]
pub struct Host {
    /// There is none for a self-contained program.
    pub program: Option<PathBuf>,
    pub core_root: Option<PathBuf>,
}

pub struct Finder<'a> {
    pub origin: &'a Origin,
    pub missing: Vec<ReadError>,
}

impl Finder<'_> {
    pub fn executable(&mut self, written: &Name) -> PathBuf {
        self.expect(self.path(written), written, "")
    }

    pub fn host(&mut self, name: &Name, coreclr: &Coreclr) -> Result<Host, Problem> {
        let (written, core_root) =
            match (&coreclr.core_root, &coreclr.repo_path, &coreclr.exact_path, coreclr.self_contained) {
                (Some(root), None, None, false) => (root, self.path(root)),
                (None, Some(repository), None, false) => (repository, self.core_root_in(repository)),
                (None, None, Some(program), false) => {
                    let path = self.path(program);
                    let is_for_search = !path.is_file() && !program.value.contains(['/', '\\']);
                    let program = if is_for_search {
                        program.value.clone().into()
                    } else {
                        self.expect(path, program, "")
                    };
                    return Ok(Host { program: Some(program), core_root: None });
                }
                (None, None, None, true) => return Ok(Host::default()),
                _ => {
                    let keys = "`core_root`, `repo_path`, `exact_path` and `self_contained: true`";
                    return Err(Problem::at(
                        name,
                        format!("the coreclr `{}` needs exactly one of {keys}", name.value),
                    ));
                }
            };
        let advice = "; for an installed .NET, write `exact_path: dotnet`";
        Ok(Host {
            program: Some(self.expect(core_root.join(CORERUN), written, advice)),
            core_root: Some(core_root),
        })
    }

    /// A path from a Windows machine is kept as it is, so that messages show what was written.
    fn path(&self, written: &Name) -> PathBuf {
        let has_drive = matches!(written.value.as_bytes(), [_, b':', b'\\' | b'/', ..]);
        if has_drive { written.value.clone().into() } else { self.origin.path(&written.value) }
    }

    /// Where dotnet/runtime, and before it dotnet/coreclr, put a release build.
    fn core_root_in(&self, repository: &Name) -> PathBuf {
        let architecture = match ARCH {
            "x86_64" => "x64",
            "aarch64" => "arm64",
            other => other,
        };
        let systems = match OS {
            "windows" => ["windows", "Windows_NT"],
            "macos" => ["osx", "OSX"],
            _ => [OS, "Linux"],
        };
        let root = |tests: &str, system: &str| {
            self.path(repository).join(format!("{tests}/{system}.{architecture}.Release/Tests/Core_Root"))
        };
        let roots =
            ["artifacts/tests/coreclr", "bin/tests"].map(|tests| systems.map(|system| root(tests, system)));
        roots.iter().flatten().find(|root| root.is_dir()).unwrap_or(&roots[0][0]).clone()
    }

    fn expect(&mut self, path: PathBuf, written: &Name, advice: &str) -> PathBuf {
        if !path.is_file() {
            let problem = Problem::at(written, format!("there is no file {}{advice}", path.display()));
            self.missing.push(self.origin.error(problem));
        }
        path
    }
}
