//! The HTTP API and the web pages. Internal to stepwatch.
