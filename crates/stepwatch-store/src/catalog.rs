//! Configs, and the series that each has slots for.

use stepwatch_model::{Better, Labels, Unit};

use crate::error::{Result, StoreError};
use crate::sql::{id_type, json, values};
use crate::{Part, Transaction};

id_type!(ConfigId);

/// A series' place in the tiles of its config.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

/// What a series' values mean.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Meaning {
    pub unit: Unit,
    pub better: Better,
    pub exact: bool,
}

/// A series as it was uploaded. One that was renamed or changed its meaning has several.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredSeries {
    pub benchmark: String,
    pub metric: String,
    pub meaning: Meaning,
}

impl Transaction<'_> {
    pub fn configs(&self) -> Result<Vec<(ConfigId, Labels)>> {
        let query = "SELECT id, labels FROM configs WHERE project = ?1 ORDER BY id";
        self.sql.all(query, values![self.project], |row| Ok((row.get(0)?, row.json(1)?)))
    }

    /// The config with these labels, which is added if it is new.
    pub fn config_with(&self, labels: &Labels) -> Result<ConfigId> {
        let labels = json(labels)?;
        let query = "SELECT id FROM configs WHERE project = ?1 AND labels = ?2";
        if let Some(id) = self.sql.first(query, values![self.project, &labels], |row| row.get(0))? {
            return Ok(id);
        }
        let statement = "INSERT INTO configs (project, labels) VALUES (?1, ?2) RETURNING id";
        self.sql.insert(statement, values![self.project, &labels]).map(ConfigId)
    }

    /// In the order of their slots.
    pub fn series(&self, config: ConfigId) -> Result<Vec<StoredSeries>> {
        let query = "SELECT benchmark, metric, unit, higher_is_better, exact FROM series WHERE config = ?1 ORDER BY slot";
        self.sql.all(query, values![config], |row| {
            let better = if row.get(3)? { Better::Higher } else { Better::Lower };
            let meaning = Meaning { unit: read_unit(row.get(2)?)?, better, exact: row.get(4)? };
            Ok(StoredSeries { benchmark: row.get(0)?, metric: row.get(1)?, meaning })
        })
    }

    /// `slot` is the number of series that the config has.
    pub fn add_series(&self, config: ConfigId, slot: Slot, series: &StoredSeries) -> Result<()> {
        self.edit(Part::Series(config));
        let StoredSeries { benchmark, metric, meaning: Meaning { unit, better, exact } } = series;
        self.sql.execute(
            "INSERT INTO series (config, slot, benchmark, metric, unit, higher_is_better, exact)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            values![config, slot.0, benchmark, metric, &write_unit(unit), *better == Better::Higher, *exact],
        )?;
        Ok(())
    }
}

/// A unit as it is stored.
pub fn write_unit(unit: &Unit) -> String {
    match unit {
        Unit::Unspecified => String::new(),
        Unit::Nanoseconds => "ns".into(),
        Unit::Bytes => "B".into(),
        Unit::BytesPerSecond => "B/s".into(),
        Unit::PerSecond(thing) => format!("rate:{thing}"),
        Unit::Other(name) => format!("other:{name}"),
    }
}

pub fn read_unit(text: &str) -> Result<Unit> {
    Ok(match text.split_once(':').unwrap_or((text, "")) {
        ("", _) => Unit::Unspecified,
        ("ns", _) => Unit::Nanoseconds,
        ("B", _) => Unit::Bytes,
        ("B/s", _) => Unit::BytesPerSecond,
        ("rate", thing) => Unit::PerSecond(thing.into()),
        ("other", name) => Unit::Other(name.into()),
        _ => return Err(StoreError::Damaged(format!("`{text}` is no unit"))),
    })
}
