//! The search for a slow commit in noisy measurements. Internal to stepwatch: this API may change in any release.
