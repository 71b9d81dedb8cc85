//! The arguments of `serve` and `token`. Doc comments here are the text of `--help`.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use stepwatch_app::stored::{NewToken, Scope};
use stepwatch_app::{ServerSettings, parse_duration, parse_size};

use super::incidents::named;
use super::store::text;

pub const EXAMPLES: &str = "\
Examples:
  stepwatch serve
  stepwatch serve --listen 0.0.0.0:7070 --url https://perf.example.com --db \"$DATABASE_URL\"";

pub const TOKEN_EXAMPLES: &str = "\
Examples:
  stepwatch token create ci --scope read,upload --project widget
  stepwatch token create owner --scope admin --all-projects
  stepwatch token list
  stepwatch token revoke 3";

#[derive(Debug, Args)]
pub struct ServeArguments {
    /// Where to listen; any address but loopback needs tokens, and port 0 takes a free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7070", value_parser = address)]
    pub listen: SocketAddr,

    /// The address that people use, as behind a proxy [default: the settings']
    #[arg(long, value_name = "URL")]
    url: Option<String>,

    /// A further host name to answer to (repeatable)
    #[arg(long, value_name = "NAME")]
    host: Vec<String>,

    /// Let anybody read, with no token
    #[arg(long)]
    public: bool,

    /// The largest upload, before and after decompression [default: the settings', else 128MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_body: Option<u64>,

    /// The form of the log on standard error [default: text on a terminal, else json]
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub log: Option<LogChoice>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum LogChoice {
    Text,
    Json,
}

impl ServeArguments {
    pub fn over(&self, settings: &ServerSettings) -> ServerSettings {
        ServerSettings {
            url: self.url.clone().or_else(|| settings.url.clone()),
            hosts: [&settings.hosts[..], &self.host].concat(),
            public: settings.public || self.public,
            max_body: self.max_body.unwrap_or(settings.max_body),
            projects: settings.projects.clone(),
        }
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>();
    let address = on_loopback.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse());
    address.map_err(|_| "expected an address and a port, such as 127.0.0.1:7070 or [::]:7070")
}

#[derive(Debug, Subcommand)]
pub enum TokenCommand {
    /// Make a token for the project, and print its secret, this once
    Create(CreateArguments),
    /// List the tokens, without their secrets
    List,
    /// Revoke a token, and sign out the browsers that used it
    Revoke {
        /// As `token list` shows it
        id: i64,
    },
}

#[derive(Debug, Args)]
pub struct CreateArguments {
    /// Who or what will use it
    #[arg(value_parser = text)]
    name: String,

    /// What it may do; triage includes read, and admin everything (repeatable)
    #[arg(long, required = true, value_delimiter = ',', value_parser = named(Scope::ALL, Scope::as_str), ignore_case = true)]
    scope: Vec<Scope>,

    /// It is for every project, present and future
    #[arg(long)]
    pub all_projects: bool,

    /// How long it lasts, such as 90d [default: until it is revoked]
    #[arg(long, value_name = "TIME", value_parser = life)]
    expires_in: Option<Duration>,
}

impl CreateArguments {
    pub fn token(&self) -> NewToken {
        NewToken {
            name: self.name.clone(),
            scopes: self.scope.iter().copied().collect(),
            expires_in_seconds: self.expires_in.map(|life| life.as_secs()),
        }
    }
}

fn life(text: &str) -> Result<Duration, &'static str> {
    let days = text.strip_suffix('d').and_then(|days| days.parse::<u32>().ok()).filter(|&days| days > 0);
    days.map_or_else(|| parse_duration(text), |days| Ok(Duration::from_secs(24 * 60 * 60) * days))
}
