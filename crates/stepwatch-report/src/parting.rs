//! Where slow runs part from fast ones.
