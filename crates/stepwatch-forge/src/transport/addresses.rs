//! Where a reply may send us next. Never to another host: it would be handed the token.

use std::net::IpAddr;

use ureq::http::Uri;

use super::Reply;

fn origin(url: &str) -> Option<(String, String, u16)> {
    let uri: Uri = url.parse().ok()?;
    let scheme = uri.scheme_str()?.to_ascii_lowercase();
    let port = uri.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 });
    (!uri.authority()?.as_str().contains('@')).then_some((scheme, uri.host()?.to_ascii_lowercase(), port))
}

/// The whole address of a redirect, if it keeps the scheme, host and port.
pub(super) fn within_origin(api: &str, location: &str) -> Option<String> {
    let own = origin(api)?;
    if location.starts_with('/') && !location.starts_with("//") {
        return Some(format!("{}://{}:{}{location}", own.0, own.1, own.2));
    }
    (origin(location)? == own).then(|| location.to_owned())
}

pub fn is_loopback(api: &str) -> bool {
    origin(api).is_some_and(|(_, host, _)| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}

/// Only the query of a `Link` is used. Behind a proxy, a forge often names a host other than ours.
pub(super) fn next_page(first_url: &str, reply: &Reply, pages: usize, items: usize) -> Option<String> {
    let mut links =
        reply.header("link").unwrap_or_default().split('<').filter_map(|link| link.split_once('>'));
    if let Some((url, _)) = links.find(|(_, relation)| relation.contains("rel=\"next\"")) {
        return Some(format!("{}?{}", first_url.split('?').next()?, url.split_once('?')?.1));
    }
    // Some of Gitea's lists give only a total.
    let total: Option<usize> = reply.header("x-total-count").and_then(|total| total.parse().ok());
    let has_more = total.is_some_and(|total| items < total)
        || reply.header("x-next-page").is_some_and(|page| !page.is_empty());
    let separator = if first_url.contains('?') { '&' } else { '?' };
    has_more.then(|| format!("{first_url}{separator}page={}", pages + 1))
}

#[cfg(test)]
mod tests {
    use super::within_origin;

    #[test]
    fn a_redirect_must_keep_scheme_host_and_port() {
        let follow = |location| within_origin("https://forge.test/api/v1", location);
        assert_eq!(follow("/a?b").as_deref(), Some("https://forge.test:443/a?b"));
        assert!(follow("https://FORGE.test:443/a").is_some());
        for location in [
            "http://forge.test/a",
            "https://forge.test:8443/a",
            "https://forge.test.other.test/a",
            "https://forge.test@other.test/a",
            "//other.test/a",
            "",
        ] {
            assert_eq!(follow(location), None, "{location}");
        }
    }
}
