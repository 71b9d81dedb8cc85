//! What CI services and container tools write before each line.

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A container's line in a CI log has two prefixes, and each may have a timestamp.
const MOST_LAYERS: usize = 4;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Prefix {
    pub len: usize,
    /// `gh` prints the escape character as `^[`.
    pub may_spell_escapes: bool,
    /// GitLab cuts a line that was printed in pieces, and marks each later piece.
    pub continues: bool,
}

impl Prefix {
    #[inline]
    pub fn of(line: &str) -> Self {
        let mut prefix = Self::default();
        for _ in 0..MOST_LAYERS {
            if prefix.take_layer(&line.as_bytes()[prefix.len..], true).is_none() {
                break;
            }
        }
        prefix
    }

    /// Whether the line has one. Most logs have no bar or tab at all, which saves seeking them in each line.
    #[inline]
    pub fn starts(line: &str, may_have_columns: bool) -> bool {
        Self::default().take_layer(line.as_bytes(), may_have_columns).is_some()
    }

    #[inline(always)]
    fn take_layer(&mut self, bytes: &[u8], may_have_columns: bool) -> Option<()> {
        let rest = if let Some(rest) = bytes.strip_prefix(BYTE_ORDER_MARK) {
            rest
        } else if matches!(bytes.first()?, b' ' | b'\t') {
            return None;
        } else if let Some(rest) = after_teamcity(bytes).or_else(|| after_syslog(bytes)) {
            rest
        } else if let Some(rest) = after_timestamp(bytes) {
            self.after_gitlab_stream(rest).unwrap_or(rest)
        } else if let Some(rest) = after_build_step(bytes) {
            rest
        } else if !may_have_columns {
            return None;
        } else if let Some(rest) = after_container(bytes) {
            rest
        } else if self.len == 0 {
            let rest = after_job_and_step(bytes)?;
            self.may_spell_escapes = true;
            rest
        } else {
            return None;
        };
        self.len += bytes.len() - rest.len();
        Some(())
    }

    /// `01O `: a stream's number, `O` or `E`, and a space or a plus.
    fn after_gitlab_stream<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let [b'0'..=b'9', b'0'..=b'9' | b'a'..=b'f', b'O' | b'E', rest @ ..] = bytes else { return None };
        let continued = rest.strip_prefix(b"+");
        let rest = continued.or_else(|| after_space(rest))?;
        self.continues = continued.is_some();
        Some(rest)
    }
}

/// A time of day with or without a date, a fraction, a zone and square brackets.
#[inline]
fn after_timestamp(bytes: &[u8]) -> Option<&[u8]> {
    let bracketed = bytes.strip_prefix(b"[");
    let start = bracketed.unwrap_or(bytes);
    let after_date = after_shape(start, b"0000-00-00").and_then(|rest| match rest {
        [b'T' | b' ', rest @ ..] => Some(rest),
        _ => None,
    });
    let mut rest = after_shape(after_date.unwrap_or(start), b"00:00:00")?;
    if let [b'.' | b',', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    rest = match rest {
        [b'Z', rest @ ..] => rest,
        [b'+' | b'-', zone @ ..] => after_shape(zone, b"00:00").or_else(|| after_shape(zone, b"0000"))?,
        _ => rest,
    };
    match (bracketed, after_date) {
        (Some(_), _) => after_space(rest.strip_prefix(b"]")?),
        (None, Some(_)) => after_space(rest),
        // Jenkins puts two spaces after a bare time.
        (None, None) => rest.strip_prefix(b"  ").or_else(|| after_space(rest)),
    }
}

/// `[10:20:30]W:<tab> [Step 1/2] `, where the letter is a severity and the tabs are a depth.
#[inline]
fn after_teamcity(bytes: &[u8]) -> Option<&[u8]> {
    const LONGEST: usize = 200;
    let block = match after_shape(bytes.strip_prefix(b"[")?, b"00:00:00]")? {
        [b' ' | b'i' | b'W' | b'E' | b'F', b':', rest @ ..] => rest.trim_ascii_start(),
        rest @ [b'[', ..] => rest,
        _ => return None,
    };
    let end = memchr::memchr(b']', &block[..block.len().min(LONGEST)]).filter(|_| block.starts_with(b"["));
    Some(end.and_then(|end| after_space(&block[end + 1..])).unwrap_or(block))
}

/// `Mar  1 10:20:30 `, from `ts`, and with `HOST PROGRAM[PID]: ` from syslog and `journalctl`.
#[inline]
fn after_syslog(bytes: &[u8]) -> Option<&[u8]> {
    let [b'A'..=b'S', b'a'..=b'u', b'b'..=b'y', b' ', b' ' | b'0'..=b'3', rest @ ..] = bytes else {
        return None;
    };
    let rest = after_shape(rest, b"0 00:00:00")?;
    let rest = after_space(rest.strip_prefix(b".").and_then(after_digits).unwrap_or(rest))?;
    let mut words = rest.splitn(3, |&byte| byte == b' ');
    let has_program = words.nth(1).is_some_and(|word| word.ends_with(b"]:"));
    Some(if has_program { words.next().unwrap_or_default() } else { rest })
}

/// `#12 34.56 `, from `docker build`.
fn after_build_step(bytes: &[u8]) -> Option<&[u8]> {
    let seconds = after_digits(bytes.strip_prefix(b"#")?)?.strip_prefix(b" ")?;
    after_space(after_digits(after_digits(seconds)?.strip_prefix(b".")?)?)
}

/// `bench-1  | `, from `docker compose`.
#[inline]
fn after_container(bytes: &[u8]) -> Option<&[u8]> {
    const LONGEST: usize = 80;
    let bar = memchr::memchr(b'|', &bytes[..bytes.len().min(LONGEST)])?;
    let name = bytes[..bar].strip_suffix(b" ")?.trim_ascii_end();
    let rest = after_space(&bytes[bar + 1..])?;
    let is_name = name.first()?.is_ascii_alphabetic()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'));
    let is_table_row = !rest.starts_with(b"|") && rest.trim_ascii_end().ends_with(b" |");
    let is_numbered_or_padded = name.last()?.is_ascii_digit() || bar - name.len() >= 2;
    (is_name && is_numbered_or_padded && !is_table_row).then_some(rest)
}

/// `JOB<tab>STEP<tab>TIMESTAMP `, from `gh run view --log`.
#[inline]
fn after_job_and_step(bytes: &[u8]) -> Option<&[u8]> {
    const LONGEST: usize = 1024;
    let second_tab = memchr::memchr_iter(b'\t', &bytes[..bytes.len().min(LONGEST)]).nth(1)?;
    let stamp = &bytes[second_tab + 1..];
    let stamp = stamp.strip_prefix(BYTE_ORDER_MARK).unwrap_or(stamp);
    after_shape(stamp, b"0000-00-00T")?;
    after_timestamp(stamp)
}

/// Each `0` of the shape stands for any digit.
#[inline]
fn after_shape<'a, const N: usize>(bytes: &'a [u8], shape: &[u8; N]) -> Option<&'a [u8]> {
    let (start, rest) = bytes.split_first_chunk::<N>()?;
    let fits =
        |(byte, wanted): (&u8, &u8)| if *wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
    start.iter().zip(shape).all(fits).then_some(rest)
}

fn after_digits(bytes: &[u8]) -> Option<&[u8]> {
    let count = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (count > 0).then(|| &bytes[count..])
}

/// An empty line may have lost the space after its prefix.
fn after_space(bytes: &[u8]) -> Option<&[u8]> {
    if bytes.is_empty() { Some(bytes) } else { bytes.strip_prefix(b" ") }
}
