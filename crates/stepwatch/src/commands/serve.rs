//! `stepwatch serve` and `token`

use std::io::{self, IsTerminal, Write};

use anyhow::Context;
use serde_json::json;
use stepwatch_app::stored::{self, Database, Limits, Token};
use stepwatch_server::{LogFormat, ServeOptions, Server, StartError, start_logging};

use super::{Invocation, Outcome};
use crate::arguments::serve::{LogChoice, ServeArguments, TokenCommand};
use crate::console;

pub fn serve(arguments: &ServeArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let Invocation { database: Database { location, project, .. }, settings, .. } = invocation;
    start_logging(match arguments.log {
        Some(LogChoice::Text) => LogFormat::Text,
        None if io::stderr().is_terminal() => LogFormat::Text,
        Some(LogChoice::Json) | None => LogFormat::Json,
    });
    let options = ServeOptions {
        listen: arguments.listen,
        database: Database::new(location.clone(), project.clone(), Limits::SERVER),
        server: arguments.over(&settings.server),
    };
    let server = Server::bind(options, settings).map_err(|error| match error {
        StartError::Store(error) => anyhow::Error::from(error),
        error => error.into(),
    })?;
    server.run(|address| {
        let url = format!("http://{address}");
        // The log has it too, and a closed pipe is no reason to stop serving.
        let _ = invocation.say(&json!({"url": url}), &format!("Serving at {url}"));
    })?;
    Ok(Outcome::Done)
}

pub fn token(command: &TokenCommand, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let database = &invocation.database;
    match command {
        TokenCommand::Create(arguments) => {
            let created = stored::create_token(database, &arguments.token(), arguments.all_projects)?;
            console::note(&format!("{}. Its secret is not shown again", describe(&created.details)));
            invocation.say(&created, &created.token)
        }
        TokenCommand::List => {
            let tokens = stored::list_tokens(database)?;
            invocation.show(&json!({"tokens": tokens}), |out| print_tokens(out, &tokens))
        }
        &TokenCommand::Revoke { id } => {
            let token = stored::revoke_token(database, id, None)?
                .with_context(|| format!("there is no token {id}; `stepwatch token list` shows them"))?;
            invocation.say(&token, &describe(&token))
        }
    }
}

fn print_tokens(out: &mut dyn Write, tokens: &[Token]) -> io::Result<()> {
    if tokens.is_empty() {
        writeln!(out, "There are no tokens; `stepwatch token create` makes one.")?;
    }
    tokens.iter().try_for_each(|token| writeln!(out, "{}", console::printable(&describe(token))))
}

fn describe(token: &Token) -> String {
    let scopes: Vec<_> = token.scopes.iter().map(|scope| scope.as_str()).collect();
    let project =
        token.project.as_ref().map_or("every project".into(), |name| format!("the project `{name}`"));
    let state = match (&token.revoked_at, &token.expires_at) {
        (Some(time), _) => format!(", revoked {time}"),
        (None, Some(time)) => format!(", {} {time}", if token.valid { "until" } else { "expired" }),
        (None, None) => String::new(),
    };
    format!("Token {} `{}`: {} on {project}{state}", token.id, token.name, scopes.join(", "))
}
