//! The build steps of the short form.

use super::keys::{File, Variant};
use super::launches::{launch_of, placed};
use crate::benchfile::yaml::{Named, Problem};
use crate::benchfile::{Benchfile, Build, Origin};
use crate::engine::Cell;
use crate::process::Launch;

pub fn builds(file: &File, variants: &Named<Variant>, origin: &Origin) -> Result<Vec<Build>, Problem> {
    let shared = Variant { build: file.build.clone(), ..Variant::default() };
    let steps =
        [(None, &shared)].into_iter().chain(variants.iter().map(|(name, it)| (Some(name.value.clone()), it)));
    let mut builds = Vec::new();
    for (name, variant) in steps {
        if let Some(words) = variant.build.as_ref().filter(|words| !words.is_empty()) {
            builds
                .push(Build { variant: name, launch: placed(launch_of(words), file, variant, &[], origin)? });
        }
    }
    Ok(builds)
}

/// All builds come first, so the later of two in one place replaces the earlier.
pub fn shared_build_note(read: &Benchfile) -> Option<String> {
    let built = |cell: &Cell| {
        let name = &read.plan.variants[cell.variant];
        read.builds.iter().any(|build| build.variant.as_ref() == Some(name)).then_some(name)
    };
    let rivals = read.plan.cells.iter().zip(&read.jobs).take(read.plan.variants.len());
    let rivals: Vec<_> = rivals.filter_map(|(cell, job)| Some((built(cell)?, &job.launch))).collect();
    rivals.iter().enumerate().find_map(|(place, (second, b))| {
        let is_same = |a: &Launch| (a.command_line(), &a.folder) == (b.command_line(), &b.folder);
        let (first, _) = rivals[..place].iter().find(|(_, a)| is_same(a))?;
        Some(format!(
            "`{first}` and `{second}` run the same command in the same folder, so one's build may replace the \
             other's; give each its own folder or program"
        ))
    })
}
