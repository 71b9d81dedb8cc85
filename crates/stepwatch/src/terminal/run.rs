//! What `run` prints.
