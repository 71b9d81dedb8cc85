//! macOS and the BSDs, which offer none of what `linux` adds.

use std::process::Command;

use crate::process::{Cpus, ProcessError, ThreadTime};

pub struct Orphanage;

impl Orphanage {
    pub fn open() -> Self {
        Self
    }
}

pub enum Counter {}

impl Counter {
    pub fn of_instructions() -> Option<Self> {
        None
    }

    pub fn read(self) -> Option<u64> {
        match self {}
    }
}

pub fn pin(cpus: &Cpus) -> Result<(), ProcessError> {
    Err(ProcessError::Pin { cpus: cpus.clone(), cause: "this system has no CPU affinity".into() })
}

pub fn threads(_: u32) -> Vec<ThreadTime> {
    Vec::new()
}

pub fn is_ignored(_: i32) -> bool {
    false
}

pub struct Inheritance;

impl Inheritance {
    pub fn lessen(_: &mut Command, _: bool) -> Self {
        Self
    }

    pub fn peak(&self) -> u64 {
        0
    }
}
