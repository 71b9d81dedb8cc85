//! Writes the reports, and touches nothing else of the user's.

mod text_file;

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::{Handle, is_same_file};
pub use text_file::TextFile;

use crate::Detection;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("{}: cannot write here: {cause}; give {flag} another path", path.display())]
    Unwritable { flag: &'static str, path: PathBuf, cause: io::Error },
    #[error("{}: {problem}; give {flag} another path", path.display())]
    Refused { flag: &'static str, path: PathBuf, problem: &'static str },
    #[error("{}: {flag} cannot delete this: {cause}", path.display())]
    Undeletable { flag: &'static str, path: PathBuf, cause: io::Error },
}

const MARKDOWN: &str = "--markdown";
const HTML: &str = "--html";

/// Where the reports go. Holding one means that the places were found fit.
#[derive(Debug)]
pub struct ReportPaths {
    markdown: Option<PathBuf>,
    html: Option<PathBuf>,
}

impl ReportPaths {
    /// Creates missing folders, and fails now where writing would fail or replace one of `inputs`.
    pub fn prepare(
        markdown: Option<PathBuf>,
        html: Option<PathBuf>,
        inputs: &[&Path],
    ) -> Result<Self, OutputError> {
        if let Some(folder) = &markdown {
            if folder.exists() && !folder.is_dir() {
                return Err(refused(MARKDOWN, folder, "this is a file, and a folder is needed"));
            }
            let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
            probe.map_err(unwritable(MARKDOWN, folder))?;
            for file in report_files_in(folder).map_err(unwritable(MARKDOWN, folder))? {
                protect(inputs, MARKDOWN, &file)?;
            }
        }
        if let Some(file) = &html {
            if file.is_dir() {
                return Err(refused(HTML, file, "this is a folder, and a file name is needed"));
            }
            if file == Path::new("-") {
                return Err(refused(HTML, file, "the report cannot go to standard output"));
            }
            // Until its folders exist, `new/../history.csv` is nobody's file.
            create_parent(file).map_err(unwritable(HTML, file))?;
            protect(inputs, HTML, file)?;
            probe_file(file).map_err(unwritable(HTML, file))?;
        }
        Ok(Self { markdown, html })
    }

    pub fn write(&self, detection: &Detection) -> Result<(), OutputError> {
        if let Some(file) = &self.html {
            write_html(detection, file).map_err(unwritable(HTML, file))?;
        }
        if let Some(folder) = &self.markdown {
            let html_link = self.html.as_deref().and_then(|file| relative_link(folder, file));
            write_markdown(detection, folder, html_link.as_deref())?;
        }
        Ok(())
    }
}

/// One HTML report in a file of its own, which [`ReportPaths::prepare`] has found fit.
pub(crate) fn write_page(file: &Path, page: &str) -> Result<(), OutputError> {
    fs::write(file, page).map_err(unwritable(HTML, file))
}

fn write_html(detection: &Detection, file: &Path) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(file)?);
    detection.report(None).write_html(&mut out)?;
    out.flush()
}

fn write_markdown(detection: &Detection, folder: &Path, html_link: Option<&str>) -> Result<(), OutputError> {
    let report = detection.report(html_link);
    let mut stale = report_files_in(folder).map_err(unwritable(MARKDOWN, folder))?;
    for file in detection.findings.incidents.iter().flat_map(|incident| report.markdown(incident)) {
        let path = folder.join(&file.path);
        let written = create_parent(&path).and_then(|()| fs::write(&path, file.contents));
        written.map_err(unwritable(MARKDOWN, &path))?;
        stale.remove(&path);
    }
    stale.iter().try_for_each(|file| fs::remove_file(file).map_err(unwritable(MARKDOWN, file)))
}

/// The files that are named as reports are: `incident-N.md` and `graphs/incident-N-M.svg`.
fn report_files_in(folder: &Path) -> io::Result<HashSet<PathBuf>> {
    let mut files = HashSet::new();
    for (folder, count, extension) in [(folder, 1, ".md"), (&folder.join("graphs"), 2, ".svg")] {
        if !folder.is_dir() {
            continue;
        }
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if numbers_in_name(&path, extension).is_some_and(|numbers| numbers == count) && path.is_file() {
                files.insert(path);
            }
        }
    }
    Ok(files)
}

/// How many numbers follow `incident` in a file's name, if nothing else does.
fn numbers_in_name(file: &Path, extension: &str) -> Option<usize> {
    let numbers = file.file_name()?.to_str()?.strip_prefix("incident-")?.strip_suffix(extension)?.split('-');
    let is_number = |text: &str| text.parse::<u32>().is_ok_and(|number| number.to_string() == text);
    numbers.clone().all(is_number).then(|| numbers.count())
}

pub(crate) fn create_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

pub(crate) fn protect(inputs: &[&Path], flag: &'static str, output: &Path) -> Result<(), OutputError> {
    let is_output = |input: &Path| {
        if input == Path::new("-") {
            matches!((Handle::stdin(), Handle::from_path(output)), (Ok(stdin), Ok(output)) if stdin == output)
        } else if input.is_dir() {
            let is_inside = || Some(output.canonicalize().ok()?.starts_with(input.canonicalize().ok()?));
            // An earlier report may lie in an input folder, but it is never data.
            flag == HTML && output.extension().is_none_or(|it| it != "html") && is_inside() == Some(true)
        } else {
            // Comparing opens both, which a named pipe would not survive.
            input.is_file() && is_same_file(input, output).unwrap_or(false)
        }
    };
    if output.is_file() && inputs.iter().copied().any(is_output) {
        return Err(refused(flag, output, "a report would overwrite this input"));
    }
    Ok(())
}

/// Leaves an existing file as it is, and no new one behind.
pub(crate) fn probe_file(file: &Path) -> io::Result<()> {
    match File::create_new(file) {
        Ok(_) => fs::remove_file(file),
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        Err(_) if file.is_file() => OpenOptions::new().append(true).open(file).map(drop),
        Err(_) => Ok(()),
    }
}

/// There is none between two Windows drives.
pub(crate) fn relative_link(from_folder: &Path, to_file: &Path) -> Option<String> {
    let (from, to) = (from_folder.canonicalize().ok()?, to_file.canonicalize().ok()?);
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let ups = from.iter().skip(shared).map(|_| Some(".."));
    let steps: Option<Vec<&str>> = ups.chain(to.iter().skip(shared).map(|name| name.to_str())).collect();
    steps.filter(|_| shared > 0).map(|steps| steps.join("/"))
}

pub(crate) fn refused(flag: &'static str, path: &Path, problem: &'static str) -> OutputError {
    OutputError::Refused { flag, path: path.to_owned(), problem }
}

pub(crate) fn unwritable(flag: &'static str, path: &Path) -> impl FnOnce(io::Error) -> OutputError {
    move |cause| OutputError::Unwritable { flag, path: path.to_owned(), cause }
}
