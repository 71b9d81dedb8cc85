//! Starts a server, takes its connections, and stops it without cutting a request short.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::pin::pin;
use std::time::{Duration, Instant};

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use stepwatch_app::Settings;
use stepwatch_app::stored;
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::analyst::Analyst;
use crate::{App, ServeOptions, StartError};

/// For a request's head to arrive, and so for an idle connection too.
const LONGEST_SILENCE: Duration = Duration::from_secs(75);
/// Service managers commonly kill after 30 seconds.
const GRACE: Duration = Duration::from_secs(25);

pub struct Server {
    app: App,
    analyst: Analyst,
    listener: TcpListener,
}

impl Server {
    /// Makes the store if there is none.
    pub fn bind(options: ServeOptions, settings: &Settings) -> Result<Self, StartError> {
        let address = options.listen;
        let app = App::new(options, settings)?;
        let analyst = Analyst::new(app.clone())?;
        match app.database.prepare().and_then(|()| stored::list_tokens(&app.database)) {
            Ok(tokens) if app.is_local || tokens.iter().any(|token| token.valid) => {}
            Ok(_) => {
                let name = app.addresses.outside_name().map_or_else(|| address.to_string(), str::to_owned);
                return Err(StartError::NoTokens(name));
            }
            // Whatever the store turns out to hold, only a local server lets anybody in without a token.
            Err(error) if error.is_temporary() && app.database.is_remote() => {
                tracing::warn!(cause = %error, "the store is not available yet");
            }
            Err(error) => return Err(error.into()),
        }
        let listener = TcpListener::bind(address).map_err(|error| StartError::Listen(address, error))?;
        Ok(Self { app, analyst, listener })
    }

    /// Serves until Ctrl-C or SIGTERM. `announce` hears the address once those would be heeded.
    pub fn run(self, announce: impl FnOnce(SocketAddr)) -> Result<(), StartError> {
        let Self { app, analyst, listener } = self;
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let has_ended = analyst.start()?;
        let deadline = runtime.block_on(serve(listener, app.clone(), announce))?;
        // An analysis that is cut short stored nothing, and the next server does it again.
        let _ = has_ended.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        runtime.shutdown_timeout(deadline.saturating_duration_since(Instant::now()));
        tracing::info!("stopped");
        // A connection to PostgreSQL cannot be closed on a thread of the runtime, so the last owner is here.
        drop(app);
        Ok(())
    }
}

/// Gives the time by which all else must have stopped.
async fn serve(listener: TcpListener, app: App, announce: impl FnOnce(SocketAddr)) -> io::Result<Instant> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let (mut signal, address) = (pin!(stop_signal()?), listener.local_addr()?);
    let (router, (stop, stopping)) = (crate::router(app.clone()), watch::channel(()));
    tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "listening");
    announce(address);
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => _ = tokio::spawn(converse(stream, router.clone(), stopping.clone())),
                // As when the process is out of files, which ends as connections close.
                Err(cause) => {
                    tracing::warn!(%cause, "cannot take a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            },
            () = &mut signal => break,
        }
    }
    tracing::info!("stopping");
    let deadline = Instant::now() + GRACE;
    app.bell.stop();
    drop((listener, stopping));
    stop.send_replace(());
    let second_signal = stop_signal()?;
    tokio::select! {
        _ = timeout(GRACE, stop.closed()) => Ok(deadline),
        () = second_signal => Ok(Instant::now()),
    }
}

async fn converse(stream: TcpStream, router: Router, mut stopping: watch::Receiver<()>) {
    let _ = stream.set_nodelay(true);
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(LONGEST_SILENCE);
    let mut connection =
        pin!(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    tokio::select! {
        _ = &mut connection => return,
        _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
    }
    // A client that breaks off is no matter for the server.
    let _ = connection.await;
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
