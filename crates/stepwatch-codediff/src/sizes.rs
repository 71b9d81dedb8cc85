//! The sizes of one build, for its history.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use crate::file::Kind;
use crate::selection::{self, Files, name_of};
use crate::{Error, Metric, Selection, open};

/// Of one file, in bytes.
#[derive(Debug)]
pub struct Sizes {
    pub file: String,
    /// Of its methods; of its code sections if it is stripped.
    pub code: f64,
    pub sections: BTreeMap<String, f64>,
    /// Only those that were asked for.
    pub methods: BTreeMap<String, f64>,
}

/// Of a file, or of each in a folder and its subfolders. `methods` are patterns for parts of names.
pub fn sizes(path: &Path, methods: &[String]) -> Result<Vec<Sizes>, Error> {
    let files = match selection::is_folder(path)? {
        true => {
            Selection { is_recursive: true, ..Selection::default() }.of(path).map(|[chosen, _]| chosen)?
        }
        false => Files::from([(name_of(path), path.into())]),
    };
    let patterns = methods.iter().map(|it| selection::wildcard(&format!("*{it}*")));
    let patterns: Vec<_> = patterns.collect::<Result<_, _>>()?;
    let of_file = |(name, path): (String, std::path::PathBuf)| {
        let file = open::read(&path, &[])?;
        let mut sizes = Sizes { file: name, code: 0.0, sections: BTreeMap::new(), methods: BTreeMap::new() };
        file.sections
            .iter()
            .for_each(|it| *sizes.sections.entry(it.name.clone()).or_default() += it.bytes as f64);
        for body in &file.bodies {
            sizes.code += body.metrics[Metric::CodeSize];
            if patterns.iter().any(|it| it.is_match(&*body.name)) {
                *sizes.methods.entry(body.name.to_string()).or_default() += body.metrics[Metric::CodeSize];
            }
        }
        if file.kind == Kind::Stripped {
            sizes.code = file.size_of_code_sections() as f64;
        }
        Ok(sizes)
    };
    let mut all: Vec<Sizes> = files.into_par_iter().map(of_file).collect::<Result<_, Error>>()?;
    all.retain(|it| it.code > 0.0);
    if all.is_empty() {
        Err(Error::new(path, "holds no code: there is no listing or function in it"))
    } else {
        Ok(all)
    }
}
