//! A secret that cannot be printed by accident.

use std::{env, fmt};

use crate::error::{ForgeError, Result};

#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub const VARIABLE: &str = "STEPWATCH_FORGE_TOKEN";

    /// From `STEPWATCH_FORGE_TOKEN`.
    pub fn from_environment() -> Result<Option<Self>> {
        Self::new(&env::var_os(Self::VARIABLE).unwrap_or_default().to_string_lossy())
    }

    /// Blank text is no token: that is what CI gives a job from which it withholds a secret.
    pub fn new(text: &str) -> Result<Option<Self>> {
        let text = text.trim();
        if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            let problem = format!("{} holds a space or another character that no token has", Self::VARIABLE);
            return Err(ForgeError::Settings(problem));
        }
        Ok((!text.is_empty()).then(|| Self(text.to_owned())))
    }

    pub(crate) fn secret(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Token(hidden)")
    }
}
