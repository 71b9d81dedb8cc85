//! Where slow runs part from fast ones.

mod blocks;
mod plot;
mod sentences;

pub use blocks::terminal_plot;
pub use plot::svg;
pub use sentences::sentences;
use stepwatch_events::{Finding, Parting, Place, Subject};
use stepwatch_model::Unit;

use crate::html::escape;
use crate::markdown::text::{fence, linkless_prose};
use crate::wording::{group_digits, printable, shorten, whole_percent};

/// The width of the plot in Markdown, which a forge shows without scrolling.
const MARKDOWN_WIDTH: usize = 88;

/// Paragraphs and a plot, without a heading. `image` is the percent-encoded address of the [`svg`], if the
/// caller writes one; otherwise the plot is text.
pub fn markdown(parting: &Parting, image: Option<&str>) -> String {
    let text =
        sentences(parting).iter().map(|sentence| linkless_prose(sentence) + "\n\n").collect::<String>();
    match image {
        _ if parting.curves.is_empty() => text,
        Some(address) => format!("{text}![Fast and slow runs, event by event]({address})\n\n"),
        None => text + &fence("text", &terminal_plot(parting, MARKDOWN_WIDTH).join("\n")),
    }
}

/// Paragraphs and the plot, for the body of a page.
pub fn html(parting: &Parting) -> String {
    let text = sentences(parting)
        .iter()
        .map(|sentence| format!("<p>{}</p>\n", escape(sentence)))
        .collect::<String>();
    text + &svg(parting).unwrap_or_default()
}

fn noun(parting: &Parting) -> &'static str {
    if parting.is_collections { "collection" } else { "event" }
}

/// The first and the last place at which a slow run parts, for a plot to mark.
fn marked(parting: &Parting) -> Option<[usize; 2]> {
    let (Finding::Differ(place) | Finding::OnlyTime(place)) = &parting.finding else { return None };
    match place {
        Place::FromTheStart => None,
        Place::After(event) => Some([*event; 2]),
        Place::Scattered(events) => Some([*events.first()?, *events.last()?]),
    }
}

/// Users' text, short and on one line.
fn name(text: &str) -> String {
    printable(&shorten(text, 40))
}

/// What a curve shows.
fn title(parting: &Parting, subject: &Subject) -> String {
    let noun = noun(parting);
    match subject {
        Subject::Kind(kind) => format!("{} {noun}s", name(kind)),
        Subject::Label { field, value } => format!("{noun}s with {}={}", name(field), name(value)),
        Subject::Presence(field) => format!("{noun}s with {}", name(field)),
        Subject::Number { field, .. } if parting.is_collections => field.replace('_', " "),
        Subject::Number { field, .. } => name(field),
    }
}

/// A share, or a field's value.
fn level(subject: &Subject, value: f64) -> String {
    match subject {
        _ if value.is_nan() => "none".into(),
        _ if subject.is_pinned_objects() && value >= 0.5 => group_digits(value.round() as usize),
        Subject::Number { unit: Unit::Unspecified, .. } if (100.0..1e9).contains(&value) => {
            group_digits(value.round() as usize)
        }
        Subject::Number { unit, .. } => unit.format(value),
        _ => whole_percent(value),
    }
}
