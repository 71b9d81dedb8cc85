//! What all requests share.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use stepwatch_app::stored::{self, Database};
use stepwatch_app::{ServerSettings, Settings};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::address::Addresses;
use crate::analyst::Bell;
use crate::{ApiError, StartError};

/// A request that would wait longer for its turn is told to come again.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const REQUESTS_AT_WORK: usize = 32;
const LARGE_BODIES: usize = 2;
const HEAVY_REQUESTS: usize = 3;
const LONGEST_ANSWER: Duration = Duration::from_secs(20);

#[derive(Debug)]
pub struct ServeOptions {
    pub listen: SocketAddr,
    /// Its project is the one that the server's own settings are for.
    pub database: Database,
    /// The table of the settings, with what the flags add.
    pub server: ServerSettings,
}

#[derive(Clone)]
pub(crate) struct App(Arc<Shared>);

pub(crate) struct Shared {
    pub database: Database,
    pub server: ServerSettings,
    pub addresses: Addresses,
    /// Whether only this machine can reach the server.
    pub is_local: bool,
    pub bell: Bell,
    pub large_uploads: Arc<Semaphore>,
    pub large_questions: Arc<Semaphore>,
    pub heavy_work: Arc<Semaphore>,
    settings: HashMap<String, Arc<Settings>>,
    settings_of_others: Arc<Settings>,
    at_work: Arc<Semaphore>,
    /// Writers wait here, in order and without a connection, and not at the store's lock.
    writers: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl App {
    pub fn new(options: ServeOptions, settings: &Settings) -> Result<Self, StartError> {
        let ServeOptions { listen, database, server } = options;
        let addresses = Addresses::new(server.url.as_deref(), &server.hosts)?;
        let own = &database.project;
        let of_project = |name: &String| {
            let mut settings = settings.served(Some(name), own)?;
            addresses.public.iter().for_each(|url| settings.link_issues_to(url, name));
            Ok((name.clone(), Arc::new(settings)))
        };
        Ok(Self(Arc::new(Shared {
            settings: server
                .projects
                .keys()
                .chain([own])
                .map(of_project)
                .collect::<Result<_, StartError>>()?,
            settings_of_others: Arc::new(settings.served(None, own)?),
            is_local: listen.ip().is_loopback() && addresses.outside_name().is_none(),
            bell: Bell::default(),
            large_uploads: Arc::new(Semaphore::new(LARGE_BODIES)),
            large_questions: Arc::new(Semaphore::new(LARGE_BODIES)),
            heavy_work: Arc::new(Semaphore::new(HEAVY_REQUESTS)),
            at_work: Arc::new(Semaphore::new(REQUESTS_AT_WORK)),
            writers: Mutex::default(),
            addresses,
            database,
            server,
        })))
    }

    /// Without a final slash.
    pub fn public_url(&self) -> Option<&str> {
        self.addresses.public.as_deref()
    }

    pub fn settings_of(&self, project: &str) -> &Arc<Settings> {
        self.settings.get(project).unwrap_or(&self.settings_of_others)
    }

    /// The projects that have settings of their own.
    pub fn configured(&self) -> impl Iterator<Item = (&String, &Settings)> {
        self.settings.iter().map(|(name, settings)| (name, &**settings))
    }

    pub fn is_public(&self, project: &str) -> bool {
        self.server.projects.get(project).and_then(|it| it.public).unwrap_or(self.server.public)
    }

    /// Runs work that is of no project on a blocking thread. It is finished even if the client leaves.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database) -> Result<T, stored::Error> + Send + 'static,
    ) -> Result<T, ApiError> {
        let (app, turn) = (self.clone(), turn_at(&self.at_work).await?);
        Ok(blocking(move || (work(&app.database), turn).0).await??)
    }

    pub async fn turn_to_write(&self, project: &str) -> Result<OwnedSemaphorePermit, ApiError> {
        let queue = {
            let mut writers = self.writers.lock().unwrap_or_else(PoisonError::into_inner);
            writers.retain(|_, queue| Arc::strong_count(queue) > 1);
            writers.entry(project.into()).or_insert_with(|| Arc::new(Semaphore::new(1))).clone()
        };
        turn_at(&queue).await
    }
}

pub(crate) async fn turn_at(queue: &Arc<Semaphore>) -> Result<OwnedSemaphorePermit, ApiError> {
    let turn = tokio::time::timeout(LONGEST_WAIT, queue.clone().acquire_owned()).await;
    turn.ok().and_then(Result::ok).ok_or_else(|| ApiError::unavailable("the server is busy; try again"))
}

/// For work that should be quick. A database that hangs says nothing, so only time tells that it is away.
pub(crate) async fn in_time<T>(work: impl Future<Output = Result<T, ApiError>>) -> Result<T, ApiError> {
    let late = |_| Err(ApiError::unavailable("the server's store does not answer; try again"));
    tokio::time::timeout(LONGEST_ANSWER, work).await.unwrap_or_else(late)
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| ApiError::internal(&error))
}
