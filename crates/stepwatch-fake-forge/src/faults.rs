//! What can go wrong with one request. Lasting conditions, such as a read-only token, are in `State`.

use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use jiff::Timestamp;

use crate::Kind;
use crate::http::{Request, Response};

#[derive(Debug, Clone)]
pub enum Fault {
    /// The request is carried out, and the connection closes with no reply.
    LostReply,
    /// The connection closes, and nothing is carried out.
    LostRequest,
    /// This status, with nothing carried out.
    Status(u16),
    /// The same with a message.
    Refusal(u16, &'static str),
    /// This status, after the request is carried out.
    StatusAfterwards(u16),
    /// The request is carried out, and the reply comes late.
    LateReply(Duration),
    /// The request is carried out once all parties wait at the barrier: for staging a race.
    WaitFor(Arc<Barrier>),
    /// The hourly allowance is spent for so many seconds more.
    PrimaryRateLimit {
        seconds: i64,
    },
    SecondaryRateLimit {
        retry_after: Option<u64>,
    },
    /// A 307 to the second host.
    RedirectElsewhere,
    /// The link to the next page names the second host.
    LinkElsewhere,
    /// A 400 that repeats the `Authorization` header, as a careless proxy might.
    EchoToken,
    /// A 200 that is a sign-in page.
    NotJson,
    /// A 200 with a body of so many bytes.
    Huge(usize),
}

pub(crate) struct Injection {
    pub method: String,
    pub path_ending: String,
    pub fault: Fault,
    pub times: usize,
}

pub(crate) fn next(injections: &mut [Injection], request: &Request) -> Option<Fault> {
    let injection = injections.iter_mut().find(|it| {
        it.times > 0 && request.method.starts_with(&it.method) && request.path.ends_with(&it.path_ending)
    })?;
    injection.times -= 1;
    Some(injection.fault.clone())
}

impl Fault {
    pub(crate) fn strike(
        self,
        kind: Kind,
        request: &Request,
        other_root: &str,
        carry_out: impl FnOnce() -> Response,
    ) -> Option<Response> {
        let limited = if kind == Kind::GitHub { 403 } else { 429 };
        Some(match self {
            Self::LostReply => {
                carry_out();
                return None;
            }
            Self::LostRequest => return None,
            Self::Status(status) => Response::error(status, "Injected"),
            Self::StatusAfterwards(status) => {
                carry_out();
                Response::error(status, "Injected")
            }
            Self::LateReply(delay) => {
                let response = carry_out();
                thread::sleep(delay);
                response
            }
            Self::WaitFor(barrier) => {
                barrier.wait();
                carry_out()
            }
            Self::PrimaryRateLimit { seconds } if kind == Kind::GitLab => {
                Response::text(limited, "Retry later").with("Retry-After", seconds)
            }
            Self::PrimaryRateLimit { seconds } => Response::error(limited, "API rate limit exceeded")
                .with("X-RateLimit-Remaining", 0)
                .with("X-RateLimit-Reset", Timestamp::now().as_second() + seconds),
            Self::SecondaryRateLimit { retry_after } => {
                let response = Response::error(limited, "You have exceeded a secondary rate limit.");
                retry_after
                    .into_iter()
                    .fold(response, |response, seconds| response.with("Retry-After", seconds))
            }
            Self::RedirectElsewhere => {
                Response::text(307, "").with("Location", format!("{other_root}{}", request.path))
            }
            Self::LinkElsewhere => {
                let mut response = carry_out();
                let own_root = format!("http://{}", request.headers["host"]);
                response
                    .headers
                    .iter_mut()
                    .for_each(|(_, value)| *value = value.replace(&own_root, other_root));
                response
            }
            Self::EchoToken => {
                Response::error(400, &format!("Bad header:\n{}", request.headers["authorization"]))
            }
            Self::Refusal(status, message) => Response::error(status, message),
            Self::NotJson => Response::text(200, "<html>Sign in</html>"),
            Self::Huge(bytes) => Response::text(200, &" ".repeat(bytes)),
        })
    }
}
