//! Keeps a spreadsheet from running a cell's text as a formula, in a way that reading undoes.

use std::borrow::Cow;

/// Apostrophes before the sign count too, so that text which starts with its own comes back whole.
fn is_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Text that no spreadsheet runs.
pub fn inert_cell(text: &str) -> Cow<'_, str> {
    if is_like_formula(text.trim_start()) { format!("'{}", text.trim_start()).into() } else { text.into() }
}

/// The same as a cell of a comma-separated table.
pub fn text_cell(text: &str) -> Cow<'_, str> {
    let text = inert_cell(text);
    // Spreadsheets in some locales split at semicolons.
    if text.contains([',', ';', '"', '|', '\t', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}

/// A cell without the apostrophe that [`text_cell`] gives a formula.
pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_like_formula(rest)).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_formulas_are_guarded_and_all_text_comes_back() {
        for (text, cell) in
            [("=1+1", "'=1+1"), ("-O2", "'-O2"), ("'@a", "''@a"), ("'a'", "'a'"), ("a=b", "a=b")]
        {
            assert_eq!((&*text_cell(text), unguarded(cell)), (cell, text));
        }
        assert_eq!(text_cell("=a(\"b\";1)"), "\"'=a(\"\"b\"\";1)\"");
    }
}
