//! `stepwatch sync`

use serde_json::{Value, json};
use stepwatch_app::stored::{self, Tally};
use stepwatch_model::phrases::list;
use stepwatch_report::wording::count;

use super::{Invocation, Outcome};
use crate::arguments::sync::SyncArguments;
use crate::{console, waiting};

pub fn run(arguments: &SyncArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let options = arguments.options();
    let done =
        waiting::during("syncing with the data branch", || stored::sync(&invocation.database, &options))?;
    done.notes.iter().for_each(|note| console::note(note));
    let renumbered: Vec<Value> =
        done.renumbered.iter().map(|(from, to)| json!({"from": from, "to": to})).collect();
    let json = json!({
        "pulled": tally_json(done.pulled),
        "pushed": tally_json(done.pushed),
        "renumbered": renumbered,
        "notes": done.notes,
    });
    let (branch, pulled) = (format!("{}/{}", options.remote, options.branch), tally_text(done.pulled));
    let mut text = if options.pull_only {
        format!("Pulled {pulled} from {branch}.")
    } else {
        format!("Pulled {pulled} from {branch}, and pushed {}.", tally_text(done.pushed))
    };
    text.extend(
        done.renumbered.iter().map(|(from, to)| format!(" This store's incident {from} is now {to}.")),
    );
    invocation.say(&json, &text)
}

fn tally_json(Tally { runs, incidents, other }: Tally) -> Value {
    json!({"runs": runs, "incidents": incidents, "other": other})
}

fn tally_text(Tally { runs, incidents, other }: Tally) -> String {
    let noun = if runs + incidents > 0 { "other record" } else { "record" };
    let parts = [(runs, "run"), (incidents, "incident"), (other, noun)].into_iter();
    let parts: Vec<_> =
        parts.filter(|&(number, _)| number > 0).map(|(number, noun)| count(number, noun)).collect();
    if parts.is_empty() { "nothing".into() } else { list(parts) }
}
