//! Internal to stepwatch: ancestry and commit details from git.
