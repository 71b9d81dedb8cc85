//! SHA-256 as text. Stores, data branches and issues hold these digits, so they never change.

use sha2::{Digest, Sha256};

/// 64 hexadecimal digits.
pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub(crate) fn first_digits(text: &str, digits: usize) -> String {
    sha256(text)[..digits].into()
}
