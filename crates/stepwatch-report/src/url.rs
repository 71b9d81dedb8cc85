//! Percent-encoding.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_VALUE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const IN_PATH: &AsciiSet = &IN_VALUE.remove(b'/');
const IN_ADDRESS: &AsciiSet = &IN_PATH
    .remove(b':')
    .remove(b'?')
    .remove(b'#')
    .remove(b'@')
    .remove(b'!')
    .remove(b'&')
    .remove(b'+')
    .remove(b',')
    .remove(b';')
    .remove(b'=')
    .remove(b'%')
    .remove(b'*')
    .remove(b'[')
    .remove(b']');

/// Encodes text as one path segment or query value.
pub(crate) fn encode_value(text: &str) -> String {
    utf8_percent_encode(text, IN_VALUE).to_string()
}

/// Encodes a relative file path, or a ref name, keeping its slashes.
pub(crate) fn encode_path(text: &str) -> String {
    utf8_percent_encode(text, IN_PATH).to_string()
}

/// Keeps an address's meaning, and encodes whatever could end a Markdown link or a table cell.
pub(crate) fn encode_address(text: &str) -> String {
    utf8_percent_encode(text, IN_ADDRESS).to_string()
}

/// Splits an http(s) address into its scheme and the rest. Any other scheme could run code.
pub(crate) fn split_web_address(text: &str) -> Option<(&'static str, &str)> {
    let (scheme, rest) = text.split_once("://")?;
    let scheme = ["https", "http"].into_iter().find(|web| web.eq_ignore_ascii_case(scheme))?;
    Some((scheme, rest))
}
