mod benchfile;
mod engine;
mod failing;
mod output;
#[cfg(unix)]
mod process;
mod scores;
mod sequential;
