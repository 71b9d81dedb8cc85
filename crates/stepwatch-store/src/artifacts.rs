//! Links and files that belong to a run. A file is stored once, however many runs bring it.

use std::io::{self, Read, Seek, Write};

use sha2::{Digest, Sha256};

use crate::error::{Result, StoreError};
use crate::sql::{Row, id_type, values};
use crate::{RunId, Transaction};

/// Files pass through memory in pieces of this size.
const CHUNK: u64 = 1 << 20;

id_type!(ArtifactId);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Artifact {
    pub name: String,
    /// Without one, it belongs to the whole run.
    pub benchmark: Option<String>,
    pub location: Location,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    Link(String),
    File(StoredFile),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredFile {
    pub name: String,
    pub size: u64,
    pub sha256: String,
}

const ARTIFACTS: &str = "SELECT artifacts.id, name, benchmark, url, file_name, file_size, file_sha256
                         FROM artifacts JOIN runs ON runs.id = artifacts.run WHERE runs.project = ?1";

fn artifact_of(row: Row) -> Result<(ArtifactId, Artifact)> {
    let location = match row.get(3)? {
        Some(url) => Location::Link(url),
        None => Location::File(StoredFile { name: row.get(4)?, size: row.get(5)?, sha256: row.get(6)? }),
    };
    let benchmark = Some(row.get::<String>(2)?).filter(|benchmark| !benchmark.is_empty());
    Ok((row.get(0)?, Artifact { name: row.get(1)?, benchmark, location }))
}

impl Transaction<'_> {
    /// The file is kept only while some artifact refers to it.
    pub fn add_file(&self, name: &str, file: &mut (impl Read + Seek + ?Sized)) -> Result<StoredFile> {
        let mut hasher = Sha256::new();
        let size = io::copy(file, &mut hasher).and_then(|size| file.rewind().map(|()| size));
        let size = size.map_err(StoreError::File)?;
        let sha256 = format!("{:x}", hasher.finalize_reset());
        self.sql.lock_files()?;
        let query = "SELECT number FROM file_chunks WHERE sha256 = ?1 AND number = 0";
        if self.sql.first(query, values![&sha256], |_| Ok(()))?.is_none() {
            let mut chunk = Vec::new();
            for number in 0..size.div_ceil(CHUNK) as i64 {
                chunk.clear();
                Read::take(&mut *file, CHUNK).read_to_end(&mut chunk).map_err(StoreError::File)?;
                hasher.update(&chunk);
                let statement = "INSERT INTO file_chunks (sha256, number, data) VALUES (?1, ?2, ?3)";
                self.sql.execute(statement, values![&sha256, number, &chunk[..]])?;
            }
            if format!("{:x}", hasher.finalize()) != sha256 {
                return Err(StoreError::File(io::Error::other("it changed while it was read")));
            }
        }
        Ok(StoredFile { name: name.into(), size, sha256 })
    }

    pub fn copy_file(&self, file: &StoredFile, out: &mut dyn Write) -> Result<()> {
        let mut hasher = Sha256::new();
        let query = "SELECT data FROM file_chunks WHERE sha256 = ?1 ORDER BY number";
        self.sql.for_each(query, values![&file.sha256], &mut |row| {
            let chunk: &[u8] = row.get(0)?;
            hasher.update(chunk);
            out.write_all(chunk).map_err(StoreError::File)
        })?;
        if format!("{:x}", hasher.finalize()) == file.sha256 {
            Ok(())
        } else {
            Err(StoreError::Damaged(format!("the file `{}` is not as it was stored", file.name)))
        }
    }

    /// Replaces any artifact of the run that has the same name and benchmark.
    pub fn add_artifact(&self, run: RunId, artifact: &Artifact) -> Result<()> {
        let (url, file) = match &artifact.location {
            Location::Link(url) => (Some(url), None),
            Location::File(file) => (None, Some(file)),
        };
        self.sql.execute(
            "INSERT INTO artifacts (run, benchmark, name, url, file_name, file_size, file_sha256)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (run, benchmark, name)
             DO UPDATE SET url = ?4, file_name = ?5, file_size = ?6, file_sha256 = ?7",
            values![
                run,
                artifact.benchmark.as_deref().unwrap_or(""),
                &artifact.name,
                url,
                file.map(|file| &file.name),
                file.map(|file| file.size as i64),
                file.map(|file| &file.sha256),
            ],
        )?;
        Ok(())
    }

    pub fn artifacts_of(&self, run: RunId) -> Result<Vec<(ArtifactId, Artifact)>> {
        let query = format!("{ARTIFACTS} AND run = ?2 ORDER BY benchmark, name");
        self.sql.all(&query, values![self.project, run], artifact_of)
    }

    pub fn artifact(&self, id: ArtifactId) -> Result<Option<Artifact>> {
        let query = format!("{ARTIFACTS} AND artifacts.id = ?2");
        self.sql.first(&query, values![self.project, id], |row| artifact_of(row).map(|(_, it)| it))
    }

    pub(crate) fn delete_unused_files(&self) -> Result<()> {
        self.sql.lock_files()?;
        self.sql.run_script(
            "DELETE FROM file_chunks
             WHERE sha256 IN (SELECT sha256 FROM file_chunks EXCEPT SELECT file_sha256 FROM artifacts)",
        )
    }
}
