//! Shows that a slow step with no count of its own is still going.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::console;
use crate::progress::{LOG_EVERY, rough};

/// Most steps end sooner, and should print nothing.
const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(120);

static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn line() -> MutexGuard<'static, Option<ProgressBar>> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A live line at a terminal, and a plain one now and then in a log. `work` must leave standard output alone.
pub fn during<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    let (working, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || show(doing, |pause| ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout)));
        // A panic must end the line too.
        let _working = working;
        work()
    })
}

/// The same, unless the work reads standard input: the program before the pipe is using the terminal.
pub fn on_files<T>(doing: &str, files: &[PathBuf], work: impl FnOnce() -> T) -> T {
    if files.iter().any(|file| file.as_os_str() == "-") { work() } else { during(doing, work) }
}

fn show(doing: &str, goes_on_after: impl Fn(Duration) -> bool) {
    let started = Instant::now();
    if !goes_on_after(QUIET) {
        return;
    }
    let bar = ProgressBar::new_spinner().with_elapsed(QUIET).with_message(doing.to_owned());
    if bar.is_hidden() {
        while goes_on_after(LOG_EVERY) {
            console::progress(&format!("{doing}, for {} now", rough(started.elapsed())));
        }
        return;
    }
    if let Ok(style) = ProgressStyle::with_template("{spinner} {elapsed_precise} {wide_msg}") {
        bar.set_style(style);
    }
    *line() = Some(bar.clone());
    while goes_on_after(REDRAW) {
        bar.tick();
    }
    line().take();
    bar.finish_and_clear();
}

/// Keeps the live line out of the way of a message.
pub fn aside(print: impl FnOnce()) {
    match &*line() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}
