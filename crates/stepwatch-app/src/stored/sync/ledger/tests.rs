use stepwatch_analysis::follow::{self, Remark};
use stepwatch_model::{
    CommitIndex, CommitRange, Direction, Event, EventKind, IncidentState, Member, SeriesKey, TrackedIncident,
    Unit, Verdict,
};

use super::*;

fn at(second: i64) -> Remark<'static> {
    Remark { at: Timestamp::from_second(second).unwrap(), note: None }
}

fn member(benchmark: char) -> Member {
    Member {
        series: SeriesKey {
            benchmark: benchmark.into(),
            metric: "time".into(),
            config: Default::default(),
            branch: None,
        },
        range: CommitRange { last_good: CommitIndex(9), first_bad: CommitIndex(10) },
        point: 10,
        before: 100.0,
        after: 130.0,
        ratio: Some(1.3),
        unit: Unit::Nanoseconds,
        recovered_at: None,
        verdict: None,
        pinned: false,
        seen: true,
        confirmed_with: None,
        trials: Vec::new(),
    }
}

/// Each word is an open incident, and each of its letters a benchmark.
fn filed(words: &str) -> Filed {
    let incident = |(id, word): (u32, &str)| TrackedIncident {
        id: IncidentId(id),
        direction: Direction::Regression,
        branch: None,
        state: IncidentState::Open,
        range: member('a').range,
        fixed_by: None,
        historical: false,
        merged_into: None,
        withdrawal: None,
        cause: None,
        related: Vec::new(),
        earlier: None,
        members: word.chars().map(member).collect(),
        events: vec![Event { at: at(0).at, kind: EventKind::Opened, detail: word.into(), note: None }],
    };
    let incidents = (1..).zip(words.split_whitespace()).map(incident).collect();
    Filed { ledger: Ledger { incidents }, links: BTreeMap::new() }
}

impl Filed {
    fn judged(mut self, id: u32, verdict: Verdict, second: i64) -> Self {
        follow::triage(&mut self.ledger, IncidentId(id), &[], verdict, at(second)).unwrap();
        self
    }

    fn joined(mut self, id: u32, into: u32) -> Self {
        follow::merge(&mut self.ledger, IncidentId(id), IncidentId(into), at(1)).unwrap();
        self
    }

    fn split(mut self, id: u32, benchmark: &str) -> Self {
        follow::split(&mut self.ledger, IncidentId(id), &[benchmark.into()], at(1)).unwrap();
        self
    }

    fn linked(mut self, id: u32, number: u64) -> Self {
        self.links.insert(IncidentId(id), IssueLink { number, ..IssueLink::default() });
        self
    }
}

/// Each incident is shown as its benchmarks, its state or the one that it was merged into, and its issue.
#[track_caller]
fn check(base: &str, ours: Filed, theirs: Filed, expected: &str) -> Filed {
    let (merged, _) = merge(Sides { base: filed(base), ours, theirs }, at(9).at);
    let shown = merged.ledger.incidents.iter().zip(1..).map(|(incident, id)| {
        assert_eq!(incident.id.0, id);
        let names: BTreeSet<&str> = incident.members.iter().map(|it| it.series.benchmark.as_str()).collect();
        assert_eq!(names.len(), incident.members.len());
        let state = incident.merged_into.map_or(incident.state.as_str().into(), |into| into.to_string());
        let issue = merged.links.get(&incident.id).map(|it| format!("#{}", it.number)).unwrap_or_default();
        format!("{}:{state}{issue}", String::from_iter(names))
    });
    assert_eq!(shown.collect::<Vec<_>>().join(" "), expected);
    merged
}

#[test]
fn what_both_opened_is_one_incident_with_all_its_members_and_one_opening() {
    let merged = check("", filed("x ab").linked(2, 5), filed("bc"), "abc:open#5 x:open");
    assert_eq!(merged.ledger.incidents[0].events.len(), 1);
}

#[test]
fn references_follow_an_incident_to_its_new_id() {
    let merged = check(
        "a",
        filed("a b c").joined(3, 2).linked(2, 5),
        filed("a x").linked(2, 6),
        "a:open x:open#6 bc:open#5 c:3",
    );
    assert_eq!(merged.ledger.incidents[2].events[1].detail, "A person merged incident 4 into it.");
    assert_eq!(merged.ledger.incidents[3].events[1].detail, "A person merged it into incident 3.");
}

#[test]
fn a_second_issue_gets_a_merged_incident() {
    check("", filed("a").linked(1, 6), filed("a").linked(1, 5), "a:open#5 a:1#6");
    check("a", filed("a").linked(1, 5), filed("a").linked(1, 6), "a:open#5 a:1#6");
}

#[test]
fn of_two_verdicts_the_later_holds_and_both_are_logged() {
    let [early, late] =
        [(Verdict::Noise, 1), (Verdict::Accepted, 2)].map(|it| filed("a").judged(1, it.0, it.1));
    check("a", early.clone(), late.clone(), "a:accepted");
    assert_eq!(check("a", late, early, "a:accepted").ledger.incidents[0].events.len(), 3);
}

#[test]
fn a_verdict_outlasts_what_the_other_side_did_to_its_incident() {
    let noise = |base: &str| filed(base).judged(1, Verdict::Noise, 2);
    let mut withdrawn = filed("a");
    withdrawn.ledger.incidents[0].state = IncidentState::Withdrawn;
    for (base, other, expected) in [
        ("a", filed("ab"), "ab:noise"),
        ("ab", filed("a"), "ab:noise"),
        ("a", withdrawn, "a:noise"),
        ("ab", filed("ab").split(1, "b"), "a:noise b:noise"),
    ] {
        check(base, noise(base), other.clone(), expected);
        check(base, other, noise(base), expected);
    }
    let merged = check("a b", noise("a b"), filed("a b").joined(1, 2), "a:2 ab:open");
    assert_eq!(merged.ledger.incidents[1].members.iter().filter(|it| it.is_dismissed()).count(), 1);
}

#[test]
fn racing_merges_leave_no_cycle_and_lose_no_member() {
    check("a b", filed("a b").joined(1, 2), filed("a b").joined(2, 1), "ab:open ab:1");
    check("a b c", filed("a b c").joined(3, 2), filed("a b c").joined(2, 1), "abc:open bc:1 c:2");
    check("a b c", filed("a b c").joined(3, 2), filed("a b c").joined(3, 1), "ac:open b:open c:1");
}

#[test]
fn a_change_is_in_one_incident_however_the_sides_grouped_it() {
    check("a", filed("a b").linked(2, 5), filed("ab"), "ab:open b:1#5");
    check("", filed("a b"), filed("ab"), "ab:open b:1");
    check("", filed("ab"), filed("a b"), "a:open b:open");
    check("", filed("ab").split(1, "b"), filed("ab"), "a:open b:open");
}
