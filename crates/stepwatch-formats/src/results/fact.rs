//! The names that all harnesses' facts share.

/// The processor's model, which is the default machine fact.
pub(crate) const CPU: &str = "cpu";
pub(crate) const CPU_COUNT: &str = "num_cpu";
pub(crate) const OS: &str = "os";
pub(crate) const ARCH: &str = "arch";
pub(crate) const HOST: &str = "host";
/// The interpreter or virtual machine, with its version.
pub(crate) const RUNTIME: &str = "runtime";
pub(crate) const HARNESS_VERSION: &str = "harness_version";
