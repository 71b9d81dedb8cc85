//! From the address that git clones to the one that a browser opens.

/// The web address of a repository, without credentials. A local path has none.
pub fn web_url(remote: &str) -> Option<String> {
    let remote = remote.trim();
    let (scheme, authority, path) = match remote.split_once("://") {
        Some((scheme, rest)) => {
            let (authority, path) = rest.split_once('/')?;
            (scheme.to_ascii_lowercase(), authority, path)
        }
        None => {
            // As in scp: `user@host:path`. One letter before the colon is a Windows drive.
            let (authority, path) = remote.split_once(':')?;
            (authority.len() > 1 && !authority.contains('/')).then_some(("ssh".into(), authority, path))?
        }
    };
    let host_and_port = authority.rsplit('@').next()?;
    let (scheme, host) = match scheme.as_str() {
        "http" | "https" => (scheme.as_str(), host_and_port),
        // The port of ssh is not the web server's.
        "ssh" | "git" | "git+ssh" | "ssh+git" => ("https", host_and_port.split(':').next()?),
        _ => return None,
    };
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    let is_host = |byte: u8| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte);
    // An `@` this far in is the end of a password that has a `/` in it.
    let is_path = |character: char| !character.is_whitespace() && !"@\"<>\\".contains(character);
    (!host.is_empty() && host.bytes().all(is_host) && !path.is_empty() && path.chars().all(is_path))
        .then(|| format!("{scheme}://{host}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::web_url;

    #[test]
    fn every_form_of_a_remote_leads_to_the_same_page() {
        for remote in [
            "https://example.com/acme/widget",
            "https://example.com/acme/widget.git/\n",
            "https://bot:secret@example.com/acme/widget.git",
            "https://example.com/acme/widget?token=secret",
            "git@example.com:acme/widget.git",
            "ssh://git@example.com:2222/acme/widget.git",
            "git://example.com/acme/widget.git",
        ] {
            assert_eq!(web_url(remote).as_deref(), Some("https://example.com/acme/widget"), "{remote}");
        }
    }

    #[test]
    fn a_web_servers_scheme_and_port_are_kept() {
        assert_eq!(web_url("http://localhost:3000/a/b.git").as_deref(), Some("http://localhost:3000/a/b"));
    }

    #[test]
    fn what_is_no_web_address_gives_none() {
        for remote in [
            "",
            "../widget",
            "/srv/git/a:b",
            "C:/git/widget",
            "file:///srv/widget",
            "javascript://example.com/widget",
            "https://bot:se/cret@example.com/acme/widget",
            "https://example.com",
        ] {
            assert_eq!(web_url(remote), None, "{remote}");
        }
    }
}
