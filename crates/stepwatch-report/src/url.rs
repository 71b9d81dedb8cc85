//! Percent-encoding.

/// Encodes text as one path segment or query value.
pub(crate) fn encode_value(text: &str) -> String {
    encode_except(text, b"")
}

/// Encodes a relative file path, or a ref name, keeping its slashes.
pub(crate) fn encode_path(text: &str) -> String {
    encode_except(text, b"/")
}

/// Keeps an address's meaning, and encodes whatever could end a Markdown link or a table cell.
pub(crate) fn encode_address(text: &str) -> String {
    encode_except(text, b":/?#@!&+,;=%*[]")
}

fn encode_except(text: &str, kept: &[u8]) -> String {
    let mut encoded = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) || kept.contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    encoded
}

/// Splits an http(s) address into its scheme and the rest. Any other scheme could run code.
pub(crate) fn split_web_address(text: &str) -> Option<(&'static str, &str)> {
    let (scheme, rest) = text.split_once("://")?;
    let scheme = ["https", "http"].into_iter().find(|web| web.eq_ignore_ascii_case(scheme))?;
    Some((scheme, rest))
}
