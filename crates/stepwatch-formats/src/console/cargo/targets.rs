//! Which of cargo's targets printed which stretch of a log.

use foldhash::HashMap;

use crate::console::scan;

#[derive(Default)]
pub(super) struct Targets {
    /// Where each target's output starts, and its place in `names`.
    starts: Vec<(usize, usize)>,
    names: Vec<String>,
}

impl Targets {
    /// From lines such as `Running benches/codec.rs (target/release/deps/codec-f08c5afa29f972df)`.
    pub fn of(log: &str) -> Self {
        let mut targets = Self::default();
        let mut places: HashMap<(&str, usize), usize> = HashMap::default();
        // Packages may have targets of one name. Within one `cargo bench` their hashes tell them apart,
        // but a hash changes with the compiler, so they are numbered instead.
        let mut ordinals: HashMap<(&str, &str), usize> = HashMap::default();
        let mut namesakes: HashMap<&str, usize> = HashMap::default();
        for line in lines_starting(log, ["Running ", "Finished "]) {
            let text = line.trim_ascii();
            if text.starts_with("Finished ") && text.contains("target(s)") {
                (ordinals, namesakes) = Default::default();
            } else if let Some((name, hash)) = text.strip_prefix("Running ").and_then(executable) {
                let ordinal = *ordinals.entry((name, hash)).or_insert_with(|| {
                    let count = namesakes.entry(name).or_default();
                    *count += 1;
                    *count
                });
                let place = *places.entry((name, ordinal)).or_insert_with(|| {
                    targets.names.push(if ordinal == 1 { name.into() } else { format!("{name}#{ordinal}") });
                    targets.names.len() - 1
                });
                targets.starts.push((scan::offset(log, line), place));
            }
        }
        targets
    }

    pub fn are_several(&self) -> bool {
        self.names.len() > 1
    }

    /// Empty above the first target.
    pub fn at(&self, offset: usize) -> &str {
        let above = self.starts.partition_point(|&(start, _)| start <= offset);
        above.checked_sub(1).map_or("", |last| &self.names[self.starts[last].1])
    }
}

/// In order, and without a look at the other lines.
fn lines_starting<'a>(log: &'a str, first_words: [&str; 2]) -> impl Iterator<Item = &'a str> {
    let found = first_words.iter().flat_map(|word| memchr::memmem::find_iter(log.as_bytes(), word));
    let starts_line = |&at: &usize| matches!(log[..at].trim_end_matches(' ').as_bytes(), [] | [.., b'\n']);
    let mut starts: Vec<_> = found.filter(starts_line).collect();
    starts.sort_unstable();
    starts.into_iter().filter_map(|start| scan::lines(&log[start..]).next())
}

/// The name and hash of the executable, with or without `--verbose`.
fn executable(command: &str) -> Option<(&str, &str)> {
    let (_, file) = command.rsplit_once("deps/").or_else(|| command.rsplit_once("deps\\"))?;
    scan::bounded(file).split([' ', ')', '`', '.']).next()?.rsplit_once('-')
}
