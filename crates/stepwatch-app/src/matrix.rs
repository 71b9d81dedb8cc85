//! Runs a benchfile.
