//! What a user can settle when a file leaves it open.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

/// Each field mirrors the flag that messages name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// `--format`: skips recognition by content.
    pub format: Option<Format>,
    /// `--date-order`: how to read dates such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// `--decimal`: how to read numbers such as `1,234`.
    pub decimal: Option<DecimalMark>,
    /// `--config-column`: columns that split series.
    pub config_columns: Vec<String>,
    /// `--fact-column`: columns kept beside the samples.
    pub fact_columns: Vec<String>,
    /// `--ignore-column`: columns left out.
    pub ignore_columns: Vec<String>,
    /// `[source] branch`. Without it, `main` and `master` are the main branch.
    pub main_branch: Option<String>,
    /// How a store has sorted the undeclared columns of earlier tables, by their keys. Flags outrank it.
    pub remembered_columns: BTreeMap<String, ColumnSort>,
    /// For `explain`: a table's columns describe its runs. Without a `benchmark` column they are metrics and
    /// facts of one benchmark, whose name is empty.
    pub rows_are_runs: bool,
}

/// A word that is none of an option's choices.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{given}` is not a known {what}; use one of: {}", names.join(", "))]
pub struct UnknownChoice {
    given: String,
    what: &'static str,
    names: &'static [&'static str],
}

macro_rules! choices {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            pub const NAMES: &'static [&'static str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl FromStr for $name {
            type Err = UnknownChoice;

            fn from_str(word: &str) -> Result<Self, UnknownChoice> {
                match word.to_ascii_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(UnknownChoice { given: word.into(), what: $what, names: Self::NAMES }),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(self.as_str())
            }
        }
    };
}

/// A kind of input: one of the names in the registry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format(pub(crate) &'static str);

impl Format {
    pub(crate) const TABLE: Self = Self("table");

    pub fn names() -> &'static [&'static str] {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(crate::registry::format_names);
        &NAMES
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl FromStr for Format {
    type Err = UnknownChoice;

    fn from_str(word: &str) -> Result<Self, UnknownChoice> {
        let names = Self::names();
        let known = names.iter().find(|name| name.eq_ignore_ascii_case(word));
        known.map(|name| Self(name)).ok_or_else(|| UnknownChoice {
            given: word.into(),
            what: "format",
            names,
        })
    }
}

choices! {
    /// The order of day, month and year in a date written in digits.
    DateOrder, "date order" {
        Dmy = "dmy",
        Mdy = "mdy",
        Ymd = "ymd",
    }
}

choices! {
    /// The mark before a number's fraction. The other one separates thousands.
    DecimalMark, "decimal mark" {
        Point = "point",
        Comma = "comma",
    }
}

choices! {
    /// What a table's undeclared column is taken for.
    ColumnSort, "sort of column" {
        Config = "config",
        Fact = "fact",
        Ignored = "ignored",
    }
}
