//! What `run` says beside its comparison.

use stepwatch_model::comparison::ComparisonTable;

use crate::comparison;
use crate::markdown::text::{code, linkless_prose as prose, quantity, row};

/// A comparison keeps to the size of a comment, and so should the rest.
const MOST_ROWS: usize = 60;

/// All in plain text.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Account {
    pub headline: String,
    pub listings: Vec<Listing>,
    pub warnings: Vec<String>,
    pub remarks: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Listing {
    pub title: &'static str,
    pub headings: Vec<&'static str>,
    /// How many columns, from the left, hold users' names.
    pub names: usize,
    pub rows: Vec<Vec<String>>,
}

impl Listing {
    /// Drops the columns in which no row has anything.
    pub fn new<const N: usize>(
        title: &'static str,
        headings: [&'static str; N],
        names: usize,
        rows: &[[String; N]],
    ) -> Option<Self> {
        let used: Vec<_> = (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
        (!rows.is_empty()).then(|| Self {
            title,
            headings: used.iter().map(|&column| headings[column]).collect(),
            names: used.iter().filter(|&&column| column < names).count(),
            rows: rows.iter().map(|row| used.iter().map(|&column| row[column].clone()).collect()).collect(),
        })
    }

    fn markdown(&self) -> String {
        let cell = |(column, text): (usize, &String)| match text.is_empty() {
            true => String::new(),
            false if column < self.names => code(text),
            false => quantity(text),
        };
        let mut text = format!("### {}\n\n", self.title) + &row(&self.headings);
        text += &row(self.headings.iter().map(|_| "---"));
        text.extend(self.rows.iter().take(MOST_ROWS).map(|cells| row(cells.iter().enumerate().map(cell))));
        if self.rows.len() > MOST_ROWS {
            text += &format!("\nand {} more\n", self.rows.len() - MOST_ROWS);
        }
        text + "\n"
    }
}

pub fn markdown(account: &Account, table: Option<&ComparisonTable>) -> String {
    let mut page = table.map_or("## Benchmarks\n".into(), comparison::markdown);
    page += &format!("\n**Runs:** {}\n\n", prose(&account.headline));
    page.extend(account.listings.iter().map(Listing::markdown));
    page.extend(account.warnings.iter().map(|warning| format!("> **Warning:** {}\n\n", prose(warning))));
    page.extend(account.remarks.iter().map(|remark| format!("**Note:** {}\n\n", prose(remark))));
    page.trim_end().to_owned() + "\n"
}
