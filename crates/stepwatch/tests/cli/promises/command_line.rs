//! Every command and flag, as the parser has them.

mod snapshot;

use clap::{Arg, ArgAction, Command, CommandFactory};

use self::snapshot::{Lines, assert_kept};
use crate::arguments::Arguments;

#[test]
fn commands_and_flags_stay() {
    let (mut command, mut lines) = (Arguments::command(), Lines::new());
    command.build();
    describe(&command, "stepwatch", &mut lines);
    assert_kept("commands", &lines);
}

fn describe(command: &Command, path: &str, lines: &mut Lines) {
    let is_root = path == "stepwatch";
    let own =
        || command.get_arguments().filter(|it| is_root || !(it.is_global_set() || it.get_id() == "help"));
    // One line, so that a flag which becomes required changes it.
    let mut required: Vec<_> = own().filter(|it| it.is_required_set()).map(name).collect();
    required.extend(command.is_subcommand_required_set().then(|| "a command".into()));
    required.sort();
    lines.insert(format!(
        "{path}: needs {}",
        if required.is_empty() { "nothing".into() } else { required.join(", ") }
    ));
    lines.extend(command.get_all_aliases().map(|alias| format!("{path}: also {alias}")));
    for argument in own() {
        lines.extend(facts(argument).iter().map(|fact| format!("{path} {}: {fact}", name(argument))));
    }
    for inner in command.get_subcommands().filter(|it| it.get_name() != "help") {
        describe(inner, &format!("{path} {}", inner.get_name()), lines);
    }
}

fn name(argument: &Arg) -> String {
    match (argument.get_long(), argument.get_short()) {
        (Some(long), _) => format!("--{long}"),
        (None, Some(short)) => format!("-{short}"),
        _ => format!("<argument {}>", argument.get_index().unwrap()),
    }
}

fn facts(argument: &Arg) -> Vec<String> {
    let count = argument.get_num_args().unwrap();
    let mut facts = vec![match argument.get_value_names() {
        Some(names) if count.takes_values() => format!("takes {}", names.join(" ")),
        _ => "takes no value".into(),
    }];
    let traits = [
        (argument.is_global_set(), "on every command"),
        (argument.is_last_set(), "after --"),
        (matches!(argument.get_action(), ArgAction::Append | ArgAction::Count), "repeatable"),
        (count.takes_values() && count.min_values() == 0, "the value is optional"),
        (count.max_values() == usize::MAX, "any number of values"),
        (argument.is_ignore_case_set(), "in any case"),
        (argument.is_allow_hyphen_values_set(), "the value may start with -"),
    ];
    facts.extend(traits.into_iter().filter(|it| it.0).map(|it| it.1.into()));
    facts.extend(argument.get_value_delimiter().map(|it| format!("values parted by `{it}`")));
    facts.extend(argument.get_all_aliases().into_iter().flatten().map(|it| format!("also --{it}")));
    let shorts = argument.get_all_short_aliases().into_iter().flatten().chain(argument.get_short());
    facts.extend(shorts.map(|it| format!("also -{it}")));
    if count.takes_values() {
        for value in argument.get_possible_values() {
            facts.extend(value.get_name_and_aliases().map(|it| format!("may be {it}")));
        }
        let defaults = argument.get_default_values().iter().map(|it| it.display().to_string());
        facts.extend(defaults.chain(stated_default(argument)).map(|it| format!("by default {it}")));
    }
    facts
}

/// A default that settings can replace is known only to the help. A sentence there may be reworded.
fn stated_default(argument: &Arg) -> Option<String> {
    let help = argument.get_help()?.to_string();
    let stated = help.split_once("[default: ")?.1.split_once(']')?.0;
    let (source, last) = stated.rsplit_once(", else ").unwrap_or(("the flag", stated));
    let is_unconditional = source.starts_with("the ") || source.starts_with("STEPWATCH_");
    (is_unconditional && !last.contains(' ')).then(|| last.into())
}
