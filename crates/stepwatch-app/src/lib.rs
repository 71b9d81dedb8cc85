//! Internal to stepwatch: settings and use cases.
