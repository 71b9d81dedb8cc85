//! Symbol names as people read them, without the parts that differ from build to build.

use std::sync::OnceLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct NameId(usize);

/// The names of one image. Each is demangled when it is first shown.
#[derive(Default)]
pub(super) struct Names(Vec<(String, OnceLock<String>)>);

impl Names {
    pub fn add(&mut self, mangled: &[u8]) -> NameId {
        self.0.push((String::from_utf8_lossy(mangled).into_owned(), OnceLock::new()));
        NameId(self.0.len() - 1)
    }

    pub fn mangled(&self, id: NameId) -> &str {
        &self.0[id.0].0
    }

    pub fn shown(&self, id: NameId) -> &str {
        let (mangled, shown) = &self.0[id.0];
        shown.get_or_init(|| readable(mangled).replace(char::is_control, "\u{fffd}"))
    }

    pub fn has_rust(&self) -> bool {
        self.0.iter().any(|(name, _)| is_rust(without_suffixes(name)))
    }
}

/// Whether a compiler made the name up by counting, so that it says nothing of what it stands for.
pub(super) fn is_made_up(name: &[u8]) -> bool {
    let prefixes = [".L", "$", "anon.", "alloc_", "__unnamed_", "GCC_except_table", "_MergedGlobals"];
    let is_allocation = |rest: &[u8]| rest.len() >= 32 && rest[..32].iter().all(u8::is_ascii_hexdigit);
    name.is_empty()
        || prefixes.iter().any(|&prefix| {
            name.strip_prefix(prefix.as_bytes()).is_some_and(|rest| prefix != "alloc_" || is_allocation(rest))
        })
}

/// Rust's older mangling is C++'s with a hash as the last part.
fn is_rust(name: &str) -> bool {
    let has_hash = || {
        let tail = name.strip_suffix('E').and_then(|rest| rest.get(rest.len().checked_sub(19)?..));
        tail.and_then(|it| it.strip_prefix("17h"))
            .is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))
    };
    (name.starts_with("_R") || has_hash()) && rustc_demangle::try_demangle(name).is_ok()
}

fn readable(mangled: &str) -> String {
    let name = without_suffixes(mangled);
    if is_rust(name) {
        return format!("{:#}", rustc_demangle::demangle(name));
    }
    let of_cpp = || cpp_demangle::Symbol::new(name).ok()?.demangle().ok();
    name.starts_with("_Z").then(of_cpp).flatten().unwrap_or_else(|| name.into())
}

/// Compilers name the copies and pieces of a function after it: `parse.isra.0.cold`, `parse.llvm.8213`.
fn without_suffixes(name: &str) -> &str {
    const CLONES: [&str; 14] = [
        "cold",
        "part",
        "isra",
        "constprop",
        "clone",
        "lto_priv",
        "localalias",
        "llvm",
        "__uniq",
        "__part",
        "specialized",
        "argprom",
        "argelim",
        "retelim",
    ];
    // What follows an `@` is the version of a library's symbol.
    let mut name = name.split_once('@').map_or(name, |(name, _)| name);
    while let Some((rest, last)) = name.rsplit_once('.').filter(|(rest, _)| !rest.is_empty()) {
        let is_number = !last.is_empty() && last.bytes().all(|it| it.is_ascii_digit());
        if !(is_number || CLONES.contains(&last) || rest.ends_with(".llvm")) {
            break;
        }
        name = rest;
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_and_clone_suffixes_are_set_aside() {
        let cases = [
            ("parse.isra.0.constprop.12.cold", "parse"),
            ("memcpy@GLIBC_2.14", "memcpy"),
            ("_ZN4core3fmt5write17h0123456789abcdefE.llvm.99123", "core::fmt::write"),
            ("_RNvCs1234_7mycrate3foo", "mycrate::foo"),
            ("_ZN3geo4areaEdd.part.0", "geo::area(double, double)"),
            ("_ZN3geo5countE", "geo::count"),
            ("sum.avx2", "sum.avx2"),
            ("main.main", "main.main"),
            ("_Znonsense", "_Znonsense"),
            ("f", "f"),
        ];
        assert_eq!(cases.map(|(mangled, _)| readable(mangled)), cases.map(|(_, shown)| shown));
    }
}
