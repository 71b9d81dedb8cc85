//! What to start, and how.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Cpus, ProcessError, platform};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Launch {
    /// A bare name is looked for on the `PATH`; any other relative path starts from `folder`.
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// Stepwatch's own, if there is none.
    pub folder: Option<PathBuf>,
    /// Added to stepwatch's own environment, once `removed_variables` are gone from it.
    pub variables: Vec<(OsString, OsString)>,
    pub removed_variables: Vec<OsString>,
    pub time_limit: Option<Duration>,
    pub cpus: Option<Cpus>,
    /// The files are replaced, and may be one file. Without one, the output is dropped.
    pub stdout: Option<PathBuf>,
    pub stderr: Option<PathBuf>,
    pub samples_threads: bool,
    /// Start it so that little of stepwatch's size hides its peak memory. That takes a moment longer, and the
    /// more so the more stepwatch holds.
    pub shows_small_peak: bool,
}

impl Launch {
    pub fn new(program: impl Into<OsString>, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self { program: program.into(), arguments, ..Self::default() }
    }

    /// A command line for `sh -c`, or `cmd /C` on Windows.
    pub fn shell(line: &str) -> Self {
        let [shell, flag] = platform::SHELL;
        Self::new(shell, [flag, line])
    }

    /// As [`Launch::shell`], but a line of plain words is started directly, which keeps the shell's own
    /// start out of the measurement.
    pub fn line(line: &str) -> Self {
        match plain_words(line).as_deref() {
            Some([program, arguments @ ..]) => Self::new(program, arguments),
            _ => Self::shell(line),
        }
    }

    /// The program and its arguments, as they would be typed.
    pub fn command_line(&self) -> String {
        let words = std::iter::once(&self.program).chain(&self.arguments);
        words.map(|word| quoted(&word.to_string_lossy()).into_owned()).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn command(&self) -> Result<Command, ProcessError> {
        let mut command = Command::new(self.program_path());
        platform::add_arguments(&mut command, self);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        for name in &self.removed_variables {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        let create = |path: &PathBuf| {
            File::create(path).map_err(|cause| ProcessError::Capture { path: path.clone(), cause })
        };
        let stdout = self.stdout.as_ref().map(create).transpose()?;
        let stderr = match &stdout {
            Some(file) if self.stdout == self.stderr => Some(file.try_clone()?),
            _ => self.stderr.as_ref().map(create).transpose()?,
        };
        let or_null = |file: Option<File>| file.map_or_else(Stdio::null, Stdio::from);
        command.stdin(Stdio::null()).stdout(or_null(stdout)).stderr(or_null(stderr));
        Ok(command)
    }

    /// Systems disagree on which folder a relative program starts from.
    fn program_path(&self) -> PathBuf {
        let program = Path::new(&self.program);
        let in_folder = self.folder.as_ref().filter(|_| program.components().count() > 1);
        in_folder.and_then(|folder| std::path::absolute(folder.join(program)).ok()).unwrap_or(program.into())
    }

    pub(super) fn why_not_started(&self, error: &io::Error) -> ProcessError {
        let path = self.program_path();
        let cause = match (&self.folder, error.kind()) {
            (Some(folder), _) if !folder.is_dir() => format!("there is no folder {}", folder.display()),
            (_, io::ErrorKind::NotFound) if path.components().count() <= 1 => "it is not on the PATH".into(),
            (_, io::ErrorKind::NotFound) if path.exists() => "its interpreter does not exist".into(),
            (_, io::ErrorKind::NotFound) => format!("there is no file {}", path.display()),
            (_, io::ErrorKind::PermissionDenied) => "it is not executable".into(),
            _ => error.to_string(),
        };
        ProcessError::Start { program: self.program.to_string_lossy().into(), cause }
    }
}

fn is_plain(character: char) -> bool {
    character.is_alphanumeric() || "_-+./:,@=".contains(character)
}

/// The words of a line that means the same with and without a shell.
fn plain_words(line: &str) -> Option<Vec<&str>> {
    const SHELL_WORDS: &str = ". : alias cd command eval exec exit export read set shift time times trap type \
                               ulimit umask unset wait";
    let words: Vec<_> = line.trim().split(' ').filter(|word| !word.is_empty()).collect();
    let program = *words.first()?;
    // Only `cmd` knows which names are its own, or are batch files.
    let is_program = !program.contains('=')
        && !SHELL_WORDS.split(' ').any(|word| word == program)
        && (cfg!(unix) || program.ends_with(".exe"));
    (is_program && words.iter().all(|word| word.chars().all(is_plain))).then_some(words)
}

/// A word as this system's shell takes it literally.
pub fn quoted(word: &str) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|it| is_plain(it) || cfg!(windows) && it == '\\') {
        word.into()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('"', "\"\"")).into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}
