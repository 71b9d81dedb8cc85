//! GCPerfSim's arguments, written as a mapping.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::benchfile::yaml::{Named, unknown_name};

enum Kind {
    Whole,
    Number,
    Range,
    OneOf([&'static str; 2]),
}

const REQUIRED: [&str; 3] = ["tc", "tagb", "tlgb"];

/// In the order that they are passed, each with its default.
const KEYS: [(&str, Kind, Option<&str>); 19] = [
    ("tc", Kind::Whole, None),
    ("tagb", Kind::Number, None),
    ("tlgb", Kind::Number, None),
    ("totalMins", Kind::Number, None),
    ("lohar", Kind::Whole, Some("0")),
    ("pohar", Kind::Whole, Some("0")),
    ("sohsi", Kind::Whole, Some("0")),
    ("lohsi", Kind::Whole, Some("0")),
    ("pohsi", Kind::Whole, Some("0")),
    ("sohsr", Kind::Range, Some("100-4000")),
    ("lohsr", Kind::Range, Some("102400-204800")),
    ("pohsr", Kind::Range, Some("100-204800")),
    ("sohpi", Kind::Whole, Some("0")),
    ("lohpi", Kind::Whole, Some("0")),
    ("sohfi", Kind::Whole, Some("0")),
    ("lohfi", Kind::Whole, Some("0")),
    ("pohfi", Kind::Whole, Some("0")),
    ("allocType", Kind::OneOf(["reference", "simple"]), Some("reference")),
    ("testKind", Kind::OneOf(["time", "highSurvival"]), Some("time")),
];

/// The words of its command line.
pub struct GcPerfSim(pub Vec<String>);

impl Kind {
    /// What is expected, unless that is what `value` is.
    fn objection(&self, value: &str) -> Option<String> {
        let is_whole = |text: &str| text.parse::<u64>().is_ok();
        let (fits, expected) = match self {
            Self::Whole => (is_whole(value), "a whole number".into()),
            Self::Number => {
                (value.parse().is_ok_and(|it: f64| it.is_finite() && it >= 0.0), "a number".into())
            }
            Self::Range => (
                value.split_once('-').is_some_and(|(least, most)| is_whole(least) && is_whole(most)),
                "a range such as 100-4000".into(),
            ),
            Self::OneOf(words) => (words.contains(&value), words.join(" or ")),
        };
        (!fits).then_some(expected)
    }
}

impl<'de> Deserialize<'de> for GcPerfSim {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Named::<String>::deserialize(deserializer)?;
        if let Some((name, _)) =
            given.iter().find(|(name, _)| KEYS.iter().all(|(key, ..)| name.value != *key))
        {
            return Err(D::Error::custom(unknown_name("argument", &name.value, KEYS.map(|(key, ..)| key))));
        }
        let mut words = Vec::new();
        for (key, kind, default) in KEYS {
            let own = given.iter().find(|(name, _)| name.value == key).map(|(_, value)| value.as_str());
            let Some(value) = own.or(default) else {
                if REQUIRED.contains(&key) {
                    return Err(D::Error::custom(format!("GCPerfSim's arguments need `{key}`")));
                }
                continue;
            };
            if let Some(expected) = kind.objection(value) {
                return Err(D::Error::custom(format!("`{key}` is `{value}`, but must be {expected}")));
            }
            words.extend([format!("-{key}"), value.into()]);
        }
        Ok(Self(words))
    }
}
