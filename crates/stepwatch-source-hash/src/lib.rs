//! Hashes a crate's source, so that results cached by other code are not taken for its own. Internal to
//! stepwatch: this API may change in any release.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// For a build script. It writes a `u64` literal to `source_hash` in `OUT_DIR`.
pub fn write() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // Logarithms may round differently on another platform.
    (env::var_os("TARGET"), env::var_os("CARGO_PKG_VERSION")).hash(&mut hasher);
    hash_folder(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("source_hash"), format!("{}_u64", hasher.finish()))
}

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            hash_folder(&path, hasher)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            fs::read(&path)?.hash(hasher);
        }
    }
    Ok(())
}
