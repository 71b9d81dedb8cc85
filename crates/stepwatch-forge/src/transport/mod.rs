//! Sends requests: tries again where that is safe, turns pages, and holds back a dry run's writes.

mod addresses;
mod http;
mod refusal;
mod request;
mod waiting;

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

pub use addresses::is_loopback;
pub use http::{agent, may_pass, was_never_sent};
use request::Effect;
pub use request::PlannedRequest;
pub(crate) use request::{Reply, Request, Scope, encode, encode_path};
use serde::de::DeserializeOwned;
pub(crate) use ureq::http::Method;
pub use waiting::Waiting;

use crate::accounts::Accounts;
use crate::error::{ForgeError, Result};
use crate::{Destination, ForgeKind, Token};

const MAX_REDIRECTS: u32 = 5;
const MAX_PAGES: usize = 2_000;
const MAX_MESSAGE_CHARACTERS: usize = 300;
/// GitHub asks for this, to stay under its secondary limits.
const BETWEEN_GITHUB_WRITES: Duration = Duration::from_secs(1);
/// Lets a forge finish what it may have begun, so that the caller's listing shows it.
const AFTER_LOST_REPLY: Duration = Duration::from_secs(3);
/// Above any real issue's number.
const FIRST_MADE_UP_NUMBER: u64 = 900_000_001;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Live,
    DryRun,
}

/// The requests of one connection. Only this crate can use it.
pub struct Transport {
    pub(crate) destination: Destination,
    pub(crate) accounts: Accounts,
    agent: ureq::Agent,
    token: Option<Token>,
    mode: Mode,
    has_answered: Cell<bool>,
    is_offline: Cell<bool>,
    waited: Cell<Duration>,
    last_write: Cell<Option<Instant>>,
    made_up: Cell<u64>,
    pub(crate) planned: RefCell<Vec<PlannedRequest>>,
    pub(crate) notices: RefCell<Vec<String>>,
    pub(crate) announcer: Cell<Option<fn(&str)>>,
}

impl Transport {
    pub(crate) fn new(destination: Destination, token: Option<Token>, mode: Mode) -> Result<Self> {
        let transport = Self {
            agent: http::agent(&destination.api, destination.waiting.timeout),
            accounts: Accounts::new(&destination),
            destination,
            token,
            mode,
            has_answered: Cell::default(),
            is_offline: Cell::default(),
            waited: Cell::default(),
            last_write: Cell::default(),
            made_up: Cell::default(),
            planned: RefCell::default(),
            notices: RefCell::default(),
            announcer: Cell::default(),
        };
        match (&transport.token, mode) {
            (Some(_), _) => {}
            (None, Mode::Live) => return Err(ForgeError::NoToken),
            (None, Mode::DryRun) => transport.go_offline("STEPWATCH_FORGE_TOKEN is not set"),
        }
        Ok(transport)
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.mode == Mode::DryRun
    }

    /// Whether this is a dry run that cannot read.
    pub(crate) fn is_offline(&self) -> bool {
        self.is_offline.get()
    }

    /// A number for something that a dry run pretends to create.
    pub(crate) fn make_up_number(&self) -> u64 {
        FIRST_MADE_UP_NUMBER + self.made_up.replace(self.made_up.get() + 1)
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        self.parse(&request, &self.send(&request)?)
    }

    /// Every page.
    pub(crate) fn list<T: DeserializeOwned>(&self, mut request: Request) -> Result<Vec<T>> {
        let first_url = request.url.clone();
        let mut items = Vec::new();
        for pages in 1..=MAX_PAGES {
            let reply = match self.send(&request) {
                Err(ForgeError::NotRead) => return Ok(items),
                reply => reply?,
            };
            let page: Vec<T> = self.parse::<Option<_>>(&request, &reply)?.unwrap_or_default();
            // A page may be empty and still lead on, where the forge filters after paging.
            let counted = if page.is_empty() { usize::MAX } else { items.len() + page.len() };
            items.extend(page);
            match addresses::next_page(&first_url, &reply, pages, counted) {
                Some(url) => request.url = url,
                None => return Ok(items),
            }
        }
        let problem = format!("it has more than {MAX_PAGES} pages");
        Err(ForgeError::BadReply { request: request.to_string(), problem })
    }

    /// A write whose reply is of no interest.
    pub(crate) fn change(&self, request: Request) -> Result<()> {
        self.send_or_plan(&request).map(drop)
    }

    /// `None` in a dry run.
    pub(crate) fn write<T: DeserializeOwned>(&self, request: Request) -> Result<Option<T>> {
        let Some(reply) = self.send_or_plan(&request)? else { return Ok(None) };
        match self.parse(&request, &reply) {
            Err(_) if request.effect == Effect::Creates => {
                Err(self.may_have_happened(&request, "the reply is not understood".into()))
            }
            parsed => parsed.map(Some),
        }
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, request: &Request, reply: &Reply) -> Result<T> {
        serde_json::from_slice(&reply.body).map_err(|error| ForgeError::BadReply {
            request: request.to_string(),
            problem: self.printable(&error.to_string()),
        })
    }

    fn send_or_plan(&self, request: &Request) -> Result<Option<Reply>> {
        if self.mode == Mode::DryRun {
            self.planned.borrow_mut().push(request.planned());
            return Ok(None);
        }
        self.send(request).map(Some)
    }

    /// Gives only a successful reply.
    pub(crate) fn send(&self, request: &Request) -> Result<Reply> {
        let is_readable = !self.is_offline() && !self.is_about_made_up(request);
        let Some(token) = self.token.as_ref().filter(|_| is_readable) else {
            return Err(ForgeError::NotRead);
        };
        let mut url = request.url.clone();
        let (mut failures, mut redirects) = (0, 0);
        loop {
            let reply = match self
                .paced(request, || http::exchange(&self.agent, self.destination.kind, token, request, &url))
            {
                Ok(reply) => reply,
                Err(error) => {
                    failures += 1;
                    self.outlast_silence(request, &error, failures)?;
                    continue;
                }
            };
            match reply.status {
                200..300 => {
                    self.has_answered.set(true);
                    return Ok(reply);
                }
                300..400 => {
                    redirects += 1;
                    url = self.redirect(request, &reply, redirects)?;
                }
                _ => {
                    failures += 1;
                    self.outlast_refusal(request, &reply, failures)?;
                }
            }
        }
    }

    fn is_about_made_up(&self, request: &Request) -> bool {
        let made_up = FIRST_MADE_UP_NUMBER..FIRST_MADE_UP_NUMBER + self.made_up.get();
        request
            .url
            .split(['/', '?'])
            .any(|part| part.parse().is_ok_and(|number: u64| made_up.contains(&number)))
    }

    fn paced<T>(&self, request: &Request, exchange: impl FnOnce() -> T) -> T {
        if self.destination.kind != ForgeKind::GitHub || request.effect == Effect::Reads {
            return exchange();
        }
        if let Some(last) = self.last_write.get() {
            self.destination.waiting.sleep(BETWEEN_GITHUB_WRITES.saturating_sub(last.elapsed()));
        }
        let outcome = exchange();
        self.last_write.set(Some(Instant::now()));
        outcome
    }

    fn redirect(&self, request: &Request, reply: &Reply, redirects: u32) -> Result<String> {
        let location = reply.header("location").unwrap_or_default();
        // Only these two promise that a write was not carried out and may be sent on as it is.
        let keeps_method = request.effect == Effect::Reads || matches!(reply.status, 307 | 308);
        addresses::within_origin(&self.destination.api, location)
            .filter(|_| keeps_method && redirects <= MAX_REDIRECTS)
            .ok_or_else(|| ForgeError::Redirected {
                request: request.to_string(),
                to: self.printable(location.split('?').next().unwrap_or_default()),
            })
    }

    /// `Ok` once it is time to try again.
    fn outlast_silence(&self, request: &Request, error: &ureq::Error, failures: u32) -> Result<()> {
        let cause = match error {
            ureq::Error::BodyExceedsLimit(most) => format!("the reply is larger than {} MiB", most >> 20),
            _ => self.printable(&format!("no usable reply ({error})")),
        };
        if request.effect == Effect::Creates && !http::was_never_sent(error) {
            return Err(self.may_have_happened(request, cause));
        }
        self.outlast_outage(
            request,
            cause,
            http::may_pass(error).then(|| waiting::after_outage(failures)),
            failures,
        )
    }

    /// `Ok` once it is time to try again.
    fn outlast_refusal(&self, request: &Request, reply: &Reply, failures: u32) -> Result<()> {
        if reply.status >= 500 || reply.status == 408 {
            let cause = format!("the forge answered with status {}", reply.status);
            if request.effect == Effect::Creates {
                return Err(self.may_have_happened(request, cause));
            }
            let time = waiting::retry_after(reply).unwrap_or_else(|| waiting::after_outage(failures));
            return self.outlast_outage(request, cause, Some(time), failures);
        }
        match waiting::for_rate_limit(reply, failures) {
            Some(time) if self.wait(time, failures, "a rate limit") => Ok(()),
            Some(time) => {
                Err(ForgeError::RateLimited { request: request.to_string(), seconds: time.as_secs() })
            }
            None => {
                let message = self.printable(&refusal::message(reply));
                Err(refusal::error(self.destination.kind, request, reply.status, message))
            }
        }
    }

    fn outlast_outage(
        &self,
        request: &Request,
        cause: String,
        time: Option<Duration>,
        failures: u32,
    ) -> Result<()> {
        if self.mode == Mode::DryRun && !self.has_answered.get() {
            self.go_offline(&format!("{request}: {cause}"));
            return Err(ForgeError::NotRead);
        }
        if time.is_some_and(|time| self.wait(time, failures, "an outage")) {
            return Ok(());
        }
        Err(ForgeError::Unavailable { request: request.to_string(), cause })
    }

    /// False, at once, if the wait would pass a bound.
    fn wait(&self, time: Duration, failures: u32, reason: &str) -> bool {
        let Destination { waiting, kind, .. } = &self.destination;
        let waited = self.waited.get().saturating_add(time);
        if failures >= waiting.tries || waited > waiting.total {
            return false;
        }
        self.waited.set(waited);
        self.announce(&format!("waiting {} s for {reason} of {kind}", time.as_secs()));
        waiting.sleep(time);
        true
    }

    pub(crate) fn announce(&self, wait: &str) {
        match self.announcer.get() {
            Some(tell) => tell(wait),
            None => self.notices.borrow_mut().push(wait.into()),
        }
    }

    fn may_have_happened(&self, request: &Request, cause: String) -> ForgeError {
        self.destination.waiting.sleep(AFTER_LOST_REPLY);
        ForgeError::MayHaveHappened { request: request.to_string(), cause }
    }

    fn go_offline(&self, cause: &str) {
        self.is_offline.set(true);
        self.notices.borrow_mut().push(format!("{cause}, so this dry run takes the forge for empty"));
    }

    /// Text from the other end, as one short line without the token.
    fn printable(&self, text: &str) -> String {
        let text = match &self.token {
            Some(token) => text.replace(token.secret(), "[token]"),
            None => text.to_owned(),
        };
        text.replace(char::is_control, " ").trim().chars().take(MAX_MESSAGE_CHARACTERS).collect()
    }
}
