mod benchfile;
mod engine;
mod output;
#[cfg(unix)]
mod process;
mod scores;
mod sequential;
