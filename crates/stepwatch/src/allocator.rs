//! mimalloc, which takes a sixth off analysing and comparing, and more off reading, where glibc's allocator is in use.

use mimalloc::{MiMalloc, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// Huge pages double the memory of a small command. This must come before the first allocation. The crate's feature
/// `no_thp` would switch them off for the benchmarks that stepwatch starts, too.
pub fn start() {
    mimalloc::option_set_enabled(sys::mi_option_allow_thp, false);
}

/// For a command that holds a whole history. Memory that is freed goes back at once, which costs the gain in speed.
pub fn spare_memory() {
    mimalloc::option_set(sys::mi_option_purge_delay, 0);
}
