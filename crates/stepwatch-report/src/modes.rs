//! The report of `explain`.
