mod engine;
mod output;
#[cfg(unix)]
mod process;
