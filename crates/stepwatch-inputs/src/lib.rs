#![doc = include_str!("../README.md")]
#![warn(missing_docs, missing_debug_implementations)]

mod alphabet;
mod error;
mod items;
mod largest_remainder;
mod pool;
mod random;
mod spelling;
mod strings;
mod text;
mod tokens;
mod weights;
mod words;

pub use error::{Error, ErrorKind};
pub use items::Items;
pub use random::Random;
pub use strings::Strings;
pub use text::Text;
pub use tokens::{Tokens, TokensBuilder};
pub use weights::Weights;
pub use words::Words;
