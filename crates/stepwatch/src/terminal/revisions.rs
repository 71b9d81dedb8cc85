//! What `bisect` and `work` print.

use std::io::{self, Write};

use stepwatch_app::revisions::{Bisection, Ending, Gauged, Suspect, Verdict};
use stepwatch_app::wire::{ListedJob, News};
use stepwatch_model::{Culprit, Direction, Labels, Timestamp, short_id};
use stepwatch_report::wording::{self, count, labels};

use super::screen::{self, BOLD, FAINT, PLAIN, Screen, colour};

const MOST_LISTED: usize = 10;

pub fn print_bisection(out: &mut dyn Write, found: &Bisection, news: &[News]) -> io::Result<()> {
    let screen = &mut Screen::new(out, screen::width());
    print_ends(screen, found)?;
    found.culprits.iter().try_for_each(|culprit| print_culprit(screen, culprit, found))?;
    print_suspects(screen, found)?;
    if !found.skipped.is_empty() {
        screen.heading(&format!("Skipped {}", count(found.skipped.len(), "commit")))?;
        let row = |(commit, reason): &(String, String)| {
            vec![short_id(commit).into(), reason.lines().next().unwrap_or("").into()]
        };
        screen.columns(
            &found.skipped.iter().take(MOST_LISTED).map(row).collect::<Vec<_>>(),
            &[PLAIN, FAINT],
            0,
        )?;
        screen.rest(found.skipped.len().saturating_sub(MOST_LISTED), "more commit")?;
    }
    screen.blank()?;
    found
        .notes
        .iter()
        .try_for_each(|note| screen.paragraph(0, &[(FAINT, "Note:"), (PLAIN, &format!("{note}."))]))?;
    let cost = format!("{} and {}.", count(found.runs, "run"), count(found.builds, "build"));
    let next = match found.ending {
        _ if found.is_interrupted => "It was interrupted; the same command goes on from here.",
        Ending::Stopped => "The budget is spent; the same command goes on from here.",
        _ => "",
    };
    screen.paragraph(0, &[(FAINT, &cost), (PLAIN, next)])?;
    print_news(out, news)
}

fn print_ends(screen: &mut Screen, found: &Bisection) -> io::Result<()> {
    let [good, bad] = found.ends.each_ref().map(|end| short_id(&end.hash));
    let (Some(whole), Some(effect), Some(gauged)) = (found.whole, found.effect(), &found.gauged) else {
        return screen.paragraph(
            0,
            &[(BOLD, "Undecided."), (PLAIN, &format!("{good} and {bad} have not been compared yet."))],
        );
    };
    let (verdict, meaning) = match whole.verdict {
        Verdict::Differs => ("Reproduced.", ""),
        Verdict::Alike => (
            "Not reproduced.",
            "No commit is blamed: a change of --threshold or more is ruled out in this direction.",
        ),
        Verdict::Undecided if found.ending == Ending::Stopped => ("Undecided.", ""),
        Verdict::Undecided => {
            ("Undecided.", "No commit is blamed: the noise is too large, or the change too near --threshold.")
        }
    };
    let (commits, sizes) = (count(found.commit_count, "commit"), effect.describe(&gauged.unit()));
    let measured = format!("Over the {commits} from {good} to {bad}, {} goes from {sizes}.", gauged.name());
    let modes = if whole.has_modes { "The runs fall into two modes, which the size allows for." } else { "" };
    screen.paragraph(0, &[(BOLD, verdict), (PLAIN, &measured), (PLAIN, modes), (PLAIN, meaning)])
}

fn print_culprit(screen: &mut Screen, culprit: &Culprit, found: &Bisection) -> io::Result<()> {
    let accent =
        colour(if found.is_improvement { Direction::Improvement } else { Direction::Regression }).bold();
    let (parent, unit) =
        (short_id(&culprit.parent), found.gauged.as_ref().map(Gauged::unit).unwrap_or_default());
    screen.blank()?;
    match culprit.commit() {
        Some(commit) => {
            screen.paragraph(0, &[(accent, "Culprit"), (BOLD, commit), (PLAIN, &culprit.subject)])?
        }
        None => {
            let names: Vec<&str> = culprit.commits.iter().map(|commit| short_id(commit)).collect();
            let heading = format!("One of {}", count(names.len(), "commit"));
            screen.paragraph(
                0,
                &[
                    (accent, &heading),
                    (PLAIN, "that cannot be told apart, as all but the last were skipped:"),
                ],
            )?;
            screen.paragraph(2, &[(BOLD, &names.join(" "))])?;
        }
    }
    let merge = culprit.merge.as_ref().map(|merge| format!("It came with the merge {}.", short_id(merge)));
    let against = format!("Against {parent}: {}.", culprit.effect.describe(&unit));
    let share = format!("That is {}.", wording::share(culprit.share));
    screen.paragraph(2, &[(PLAIN, &against), (PLAIN, &share), (PLAIN, &merge.unwrap_or_default())])
}

fn print_suspects(screen: &mut Screen, found: &Bisection) -> io::Result<()> {
    let what = if found.culprits.is_empty() { "the difference" } else { "the rest" };
    if found.ending == Ending::Diffuse {
        screen.blank()?;
        let why = "It may have crept in over many commits, or the noise may hide the step.";
        return screen.paragraph(
            0,
            &[(BOLD, &format!("No one commit could be proven to cause {what}.")), (PLAIN, why)],
        );
    } else if found.suspects.is_empty() {
        return Ok(());
    }
    screen.heading(&format!("{} for {what}, none proven", count(found.suspects.len(), "suspect")))?;
    let mut suspects: Vec<&Suspect> = found.suspects.iter().collect();
    suspects.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let row = |Suspect { commit, probability }: &&Suspect| {
        vec![format!("{:3.0}%", 100.0 * probability), short_id(&commit.hash).into(), commit.subject.clone()]
    };
    screen.columns(
        &suspects.iter().take(MOST_LISTED).map(row).collect::<Vec<_>>(),
        &[FAINT, PLAIN, PLAIN],
        0,
    )?;
    screen.rest(suspects.len().saturating_sub(MOST_LISTED), "more suspect")
}

pub fn print_news(out: &mut dyn Write, news: &[News]) -> io::Result<()> {
    let screen = &mut Screen::new(out, screen::width());
    news.iter().try_for_each(|News { incident: id, detail }| {
        screen.paragraph(0, &[(BOLD, &format!("Incident {id}:")), (PLAIN, detail)])
    })
}

pub fn print_jobs(out: &mut dyn Write, jobs: &[ListedJob], own: &Labels) -> io::Result<()> {
    let screen = &mut Screen::new(out, screen::width());
    if jobs.is_empty() {
        return screen.paragraph(0, &[(PLAIN, "No job is waiting.")]);
    }
    let row = |job: &ListedJob| {
        let until = job.until.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
        let state = match (&job.worker, &job.error, until.map(|time| time.strftime("%H:%M UTC"))) {
            (Some(worker), _, Some(until)) => format!("with {worker} until {until}"),
            (_, Some(_), Some(until)) => format!("failed, rests until {until}"),
            (_, Some(_), None) => "failed, given up".into(),
            _ if job.for_this_machine => "pending".into(),
            _ => "pending, for another machine".into(),
        };
        let configs: Vec<String> = job.configs.iter().map(labels).collect();
        vec![job.incident.to_string(), job.kind.as_str().into(), configs.join(" or "), state]
    };
    screen.paragraph(0, &[(BOLD, &format!("{} left.", count(jobs.len(), "job")))])?;
    let heading = ["incident", "job", "config", "state"].map(String::from).into();
    screen.columns(&[heading].into_iter().chain(jobs.iter().map(row)).collect::<Vec<_>>(), &[PLAIN; 4], 1)?;
    for job in jobs {
        if let Some(reason) = &job.error {
            screen.paragraph(0, &[(BOLD, &format!("Incident {}:", job.incident)), (PLAIN, reason)])?;
        }
    }
    if own.is_empty() && jobs.iter().any(|job| !job.for_this_machine) {
        screen.paragraph(
            0,
            &[(FAINT, "--config, or `config` under `[lab]`, says which config this machine is.")],
        )?;
    }
    Ok(())
}
