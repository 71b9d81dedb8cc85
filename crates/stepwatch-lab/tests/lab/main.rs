mod output;
#[cfg(unix)]
mod process;
