//! Values on their way to and from PostgreSQL, whose text cannot hold NUL.

use std::borrow::Cow;
use std::error::Error;

use postgres::types::private::BytesMut;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::sql::Value;

/// A noncharacter. Before `0` it stands for NUL, and doubled for itself.
const ESCAPE: char = '\u{ffff}';

type Outcome<T> = Result<T, Box<dyn Error + Sync + Send>>;

fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(['\0', ESCAPE]) {
        return text.into();
    }
    text.replace(ESCAPE, "\u{ffff}\u{ffff}").replace('\0', "\u{ffff}0").into()
}

fn unescaped(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(ESCAPE) {
        return text.into();
    }
    let mut rest = text.chars();
    let next = || match rest.next()? {
        ESCAPE => Some(if rest.next() == Some('0') { '\0' } else { ESCAPE }),
        other => Some(other),
    };
    std::iter::from_fn(next).collect()
}

impl ToSql for Value<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Outcome<IsNull> {
        match *self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => escaped(text).to_sql_checked(kind, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

pub(super) enum Fetched<'a> {
    Text(Cow<'a, str>),
    Other(Value<'a>),
}

impl Fetched<'_> {
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Text(text) => Value::Text(text),
            Self::Other(value) => *value,
        }
    }
}

impl<'a> FromSql<'a> for Fetched<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Outcome<Self> {
        Ok(match *kind {
            Type::INT8 => Self::Other(Value::Integer(i64::from_sql(kind, raw)?)),
            Type::TEXT => Self::Text(unescaped(str::from_utf8(raw)?)),
            _ => Self::Other(Value::Bytes(raw)),
        })
    }

    fn from_sql_null(_: &Type) -> Outcome<Self> {
        Ok(Self::Other(Value::Null))
    }

    fn accepts(kind: &Type) -> bool {
        matches!(*kind, Type::INT8 | Type::TEXT | Type::BYTEA)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_and_none_holds_nul() {
        for text in ["", "plain", "a\0b", "\u{ffff}0", "\0\u{ffff}\0", "\u{ffff}", "é0"] {
            assert!(!escaped(text).contains('\0'));
            assert_eq!(unescaped(&escaped(text)), text);
        }
    }
}
