//! A method's instructions, with all that merely moves set aside.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// One instruction or datum a line. A branch names its target by position and not by label, so two
/// bodies are the same code exactly when they are equal.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Code {
    text: String,
    targets: Vec<usize>,
}

impl Code {
    /// Stands in a line where the label of a target belongs.
    pub const TARGET: char = '\u{1}';

    /// `targets` has the index of a line for each [`Self::TARGET`] in `line`. The number of lines stands for
    /// the end of the body.
    pub fn push(&mut self, line: &str, targets: impl IntoIterator<Item = usize>) {
        match line.contains('\n') {
            true => self.text.push_str(&line.replace('\n', " ")),
            false => self.text.push_str(line),
        }
        self.text.push('\n');
        self.targets.extend(targets);
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator('\n')
    }

    /// In the order of their marks.
    pub fn targets(&self) -> &[usize] {
        &self.targets
    }

    pub fn fingerprint(&self) -> u64 {
        let of_text = xxh3_64_with_seed(self.text.as_bytes(), 0);
        self.targets.iter().fold(of_text, |hash, &it| xxh3_64_with_seed(&(it as u64).to_le_bytes(), hash))
    }
}
