//! Findings, for a person at a terminal.

use std::io::{self, Write};

use stepwatch_report::Report;

pub fn print_findings(out: &mut dyn Write, report: &Report, all_changes: bool) -> io::Result<()> {
    let shown = report.findings.changes.iter().filter(|change| all_changes || change.actionable());
    writeln!(out, "{} changes", shown.count())
}
