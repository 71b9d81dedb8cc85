//! Passes on what a command prints into files, so that a long one does not look dead.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use stepwatch_lab::process::Launch;

use super::Audience;

/// Reading competes with the benchmark, so it is rare.
const PAUSE: Duration = Duration::from_millis(500);

pub(super) fn during<T>(launch: &Launch, audience: &dyn Audience, run: impl FnOnce() -> T) -> T {
    let mut paths: Vec<&PathBuf> = launch.stderr.iter().chain(&launch.stdout).collect();
    paths.dedup();
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut files: Vec<Option<File>> = paths.iter().map(|_| None).collect();
            let mut is_running = true;
            while is_running {
                is_running = ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout);
                for (file, path) in files.iter_mut().zip(&paths) {
                    *file = file.take().or_else(|| File::open(path).ok());
                    file.iter_mut().for_each(|file| pass_on(file, audience));
                }
            }
        });
        let outcome = run();
        drop(running);
        outcome
    })
}

fn pass_on(file: &mut File, audience: &dyn Audience) {
    let mut buffer = [0; 1 << 14];
    while let Ok(length @ 1..) = file.read(&mut buffer) {
        audience.printed(&buffer[..length]);
    }
}
