//! The text of `--help` as man pages.

use std::io;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

pub struct Page {
    pub file_name: String,
    pub roff: Vec<u8>,
}

/// The program's own page, then one for each command at any depth.
pub fn all(program: Command) -> io::Result<Vec<Page>> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let mut pages = Vec::new();
    add_pages(&program, None, &mut pages)?;
    Ok(pages)
}

fn add_pages(command: &Command, parent: Option<&str>, pages: &mut Vec<Page>) -> io::Result<()> {
    let name = command.get_display_name().unwrap_or(command.get_name());
    // The generator's own synopsis lists every flag without its value.
    let usage = command.clone().help_template("{usage}").render_help().to_string();
    let man = Man::new(command.clone().override_usage(usage))
        .title(name.to_uppercase())
        // An empty date would be left out, and the fields after it would take its place.
        .date(" ")
        .source(concat!("stepwatch ", env!("CARGO_PKG_VERSION")))
        .manual("User Commands");

    let mut roff = Vec::new();
    man.render_title(&mut roff)?;
    // Hyphenation would break the names of flags and pages.
    Roff::new().control("nh", []).control("ad", ["l"]).to_writer(&mut roff)?;
    man.render_name_section(&mut roff)?;
    man.render_synopsis_section(&mut roff)?;
    man.render_description_section(&mut roff)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut roff)?;
    }
    man.render_options_section(&mut roff)?;
    closing_sections(command, parent).to_writer(&mut roff)?;
    pages.push(Page { file_name: man.get_filename(), roff });

    let mut listed = command.get_subcommands().filter(|it| !it.is_hide_set());
    listed.try_for_each(|it| add_pages(it, Some(name), pages))
}

/// The generator would run the examples together as one paragraph.
fn closing_sections(command: &Command, parent: Option<&str>) -> Roff {
    let mut roff = Roff::new();
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    for (index, paragraph) in text.split_terminator("\n\n").enumerate() {
        let mut lines = paragraph.lines().peekable();
        let heading = lines.next_if(|line| ["Examples:", "Exit status:"].contains(line));
        match heading {
            Some(heading) => roff.control("SH", [heading.trim_end_matches(':').to_uppercase().as_str()]),
            None if index == 0 => roff.control("SH", ["NOTES"]),
            None => roff.control("PP", []),
        };
        let is_laid_out = paragraph.contains("\n  ");
        roff.control(if is_laid_out { "nf" } else { "fi" }, []);
        for line in lines {
            roff.text([roman(line.strip_prefix("  ").filter(|_| heading.is_some()).unwrap_or(line))]);
        }
    }
    if let Some(parent) = parent {
        roff.control("SH", ["SEE ALSO"]).text([bold(parent), roman("(1)")]);
    }
    roff
}
