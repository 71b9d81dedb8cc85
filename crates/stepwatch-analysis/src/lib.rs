//! Internal to stepwatch: changes, checks and incidents.
