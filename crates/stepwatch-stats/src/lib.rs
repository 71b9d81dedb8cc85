//! Internal to stepwatch: estimators, tests, segmentation and modes.
