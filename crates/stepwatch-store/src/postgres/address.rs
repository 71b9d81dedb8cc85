//! Reads a `postgres://` address as libpq does, with `schema` beside its parameters.

use std::env;
use std::error::Error as _;
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use postgres::Config;
use postgres::config::{Host, SslMode};

use super::tls::{Check, Security};
use crate::error::{Result, StoreError};

const DEFAULT_SCHEMA: &str = "stepwatch";
/// PostgreSQL would cut a longer name short.
const LONGEST_NAME: usize = 63;

pub(super) struct Address {
    pub config: Config,
    pub security: Security,
    pub schema: String,
}

/// What opening the address would object to before it connects.
pub fn check_address(url: &str) -> Result<()> {
    Address::parse(url).map(drop)
}

impl Address {
    pub fn parse(url: &str) -> Result<Self> {
        let url = url.trim();
        // A password may hold a `?`.
        let host_start = url.find('@').unwrap_or(0);
        let (base, query) = url.split_at(url[host_start..].find('?').map_or(url.len(), |at| host_start + at));
        let mut others: Vec<&str> =
            query.trim_start_matches('?').split('&').filter(|it| !it.is_empty()).collect();
        let mut take = |name: &str, variable: &str| {
            let given = others.extract_if(.., |it| it.split('=').next() == Some(name)).last();
            let given = given.map(|it| percent_decode_str(&it[name.len()..]).decode_utf8_lossy());
            let given = given.map(|it| it.strip_prefix('=').unwrap_or_default().to_owned());
            given.or_else(|| env::var(variable).ok()).filter(|it| !it.is_empty())
        };
        let schema = take("schema", "").unwrap_or(DEFAULT_SCHEMA.into());
        let mode = take("sslmode", "PGSSLMODE");
        let roots = take("sslrootcert", "PGSSLROOTCERT");
        let identity = [take("sslcert", "PGSSLCERT"), take("sslkey", "PGSSLKEY")];

        let wrong = |problem: &str| StoreError::Address(problem.into());
        if schema.len() > LONGEST_NAME || schema.contains(['\0', '?']) {
            return Err(wrong("`schema` is a name of at most 63 bytes"));
        }
        let (mode, check) = match (mode.as_deref(), roots.as_deref()) {
            (Some("verify-full"), _) | (None, Some("system")) => (SslMode::Require, Check::Name),
            (Some("verify-ca"), _) | (Some("require"), Some(_)) => (SslMode::Require, Check::Chain),
            (Some("require"), None) => (SslMode::Require, Check::Nothing),
            (None | Some("prefer" | "allow"), Some(_)) => (SslMode::Prefer, Check::Chain),
            (None | Some("prefer" | "allow"), None) => (SslMode::Prefer, Check::Nothing),
            (Some("disable"), _) => (SslMode::Disable, Check::Nothing),
            _ => return Err(wrong("`sslmode` is disable, prefer, require, verify-ca or verify-full")),
        };
        let identity = match identity {
            [Some(certificate), Some(key)] => Some([certificate, key].map(PathBuf::from)),
            [None, None] => None,
            _ => return Err(wrong("`sslcert` and `sslkey` go together")),
        };
        let roots = roots.filter(|it| it != "system").map(PathBuf::from);

        let mut config: Config =
            format!("{base}?{}", others.join("&")).parse().map_err(|error: postgres::Error| {
                StoreError::Address(error.source().map_or_else(|| error.to_string(), ToString::to_string))
            })?;
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            return Err(wrong("it names no host; a socket's folder is given as `?host=/var/run/postgresql`"));
        }
        // The rest of the password would be looked up as a host's name.
        if config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(name) if name.contains('@'))) {
            return Err(wrong("an `@` in the user's name or the password is written `%40`"));
        }
        config.ssl_mode(mode);
        add_defaults(&mut config);
        Ok(Self { config, security: Security { check, roots, identity }, schema })
    }
}

/// With these timeouts, a database that has vanished is noticed in about half a minute.
fn add_defaults(config: &mut Config) {
    if let (None, Ok(password)) = (config.get_password(), env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("stepwatch");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(5));
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(Duration::from_secs(30));
    }
    if config.get_keepalives_interval().is_none() {
        let interval = Duration::from_secs(5);
        config.keepalives_idle(config.get_keepalives_idle().min(3 * interval)).keepalives_interval(interval);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_own_parameters_are_taken_out_and_the_rest_passed_on() {
        let url =
            "postgres://me:a?b@db.test:6000/perf?sslmode=verify-full&schema=my%20lab&connect_timeout=9\n";
        let Address { config, security, schema } = Address::parse(url).unwrap();
        assert_eq!((schema.as_str(), security.check), ("my lab", Check::Name));
        assert_eq!((config.get_password(), config.get_dbname()), (Some(&b"a?b"[..]), Some("perf")));
        assert_eq!(
            (config.get_ports(), config.get_connect_timeout()),
            (&[6000][..], Some(&Duration::from_secs(9)))
        );
    }

    #[test]
    fn a_mistake_is_named_and_the_password_is_not() {
        for (query, expected) in
            [("sslmode=on", "sslmode"), ("colour=red", "colour"), ("sslcert=a", "sslkey")]
        {
            let error = Address::parse(&format!("postgres://me:secret@db.test/perf?{query}")).err().unwrap();
            assert!(error.to_string().contains(expected) && !error.to_string().contains("secret"), "{error}");
        }
    }
}
