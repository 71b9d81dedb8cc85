mod engine;
mod output;
#[cfg(unix)]
mod process;
mod sequential;
