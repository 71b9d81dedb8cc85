//! The names that a server answers to.

use std::net::IpAddr;

use axum::http::Uri;
use axum::http::uri::Authority;

use crate::StartError;

#[derive(Debug)]
pub(crate) struct Addresses {
    /// The origin that people use, as a browser spells it.
    pub public: Option<String>,
    names: Vec<String>,
}

/// In lower case, without its port or brackets.
fn host_of(authority: &str) -> Option<String> {
    let authority: Authority = authority.parse().ok().filter(|_| !authority.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase())
}

fn origin_of(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str());
    let usual_port = [("http", ":80"), ("https", ":443")].into_iter().find(|(it, _)| *it == scheme)?.1;
    let origin = format!("{scheme}://{}", authority.strip_suffix(usual_port).unwrap_or(authority));
    (uri.path() == "/" && uri.query().is_none() && !authority.contains('@'))
        .then(|| origin.to_ascii_lowercase())
}

impl Addresses {
    pub fn new(url: Option<&str>, hosts: &[String]) -> Result<Self, StartError> {
        let public =
            url.map(|url| origin_of(url).ok_or_else(|| StartError::Address(url.into()))).transpose()?;
        let given =
            public.iter().chain(hosts).map(|it| it.split_once("://").map_or(&it[..], |(_, rest)| rest));
        let names = given.map(|it| host_of(it).ok_or_else(|| StartError::Address(it.into())));
        Ok(Self { names: names.collect::<Result<_, _>>()?, public })
    }

    /// A name by which other machines reach the server, as through a proxy.
    pub fn outside_name(&self) -> Option<&str> {
        let is_local =
            |name: &str| name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        self.names.iter().map(String::as_str).find(|name| !is_local(name))
    }

    /// A page can point a name of its own at this server, and would then be of the same origin. It cannot do
    /// that with a number.
    pub fn answers_to(&self, authority: &str) -> bool {
        host_of(authority).is_some_and(|host| {
            host == "localhost" || host.parse::<IpAddr>().is_ok() || self.names.contains(&host)
        })
    }

    pub fn is_secure(&self) -> bool {
        self.public.as_ref().is_some_and(|origin| origin.starts_with("https:"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_and_given_names_are_answered() {
        let addresses = Addresses::new(Some("https://Perf.test:443/"), &["inner:8080".into()]).unwrap();
        assert_eq!(addresses.public.as_deref(), Some("https://perf.test"));
        for host in ["localhost:1", "127.0.0.1", "[::1]:80", "PERF.test", "perf.test.:8443", "inner"] {
            assert!(addresses.answers_to(host), "{host}");
        }
        for host in ["", "other.test", "localhost.other.test", "127.0.0.1.other.test", "other.test@localhost"]
        {
            assert!(!addresses.answers_to(host), "{host}");
        }
        for url in ["perf.test", "ftp://perf.test", "https://perf.test/path", "https://me@perf.test"] {
            assert!(Addresses::new(Some(url), &[]).is_err(), "{url}");
        }
    }
}
