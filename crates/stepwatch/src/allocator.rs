//! mimalloc, which takes a sixth off analysing and comparing, and more off reading, where glibc's allocator is in use.

use mimalloc::{MiMalloc, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// It must come before the first allocation.
pub fn start() {
    // Otherwise the first gibibyte counts against `ulimit -d`, used or not.
    mimalloc::option_set(sys::mi_option_arena_eager_commit, 0);
    // Huge pages double the memory of a small command. The crate's feature `no_thp` would switch them off for the
    // benchmarks that stepwatch starts, too.
    mimalloc::option_set_enabled(sys::mi_option_allow_thp, false);
}

/// For a command that holds a whole history. Memory that is freed goes back at once, which costs the gain in speed.
pub fn spare_memory() {
    mimalloc::option_set(sys::mi_option_purge_delay, 0);
}
