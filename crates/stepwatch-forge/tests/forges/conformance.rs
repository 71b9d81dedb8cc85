//! What every forge must do alike.

use jiff::SignedDuration;
use stepwatch_forge::{
    CloseReason, Commit, Dropped, ForgeError, ForgeKind, IssueEdit, IssueLookup, Kept, Mode, NewIssue,
    PullRequestState, Reservation, Status, StatusState, Thread, Timestamp, keep_comment,
};

use crate::stage::{OWNERS, Stage, names, open, our_numbers, plain, present};

macro_rules! on_every_forge {
    ($($case:ident),* $(,)?) => {
        mod github { $(#[test] fn $case() { super::$case(super::Stage::github()) })* }
        mod gitlab { $(#[test] fn $case() { super::$case(super::Stage::gitlab()) })* }
        mod gitea { $(#[test] #[ignore = "needs Gitea"] fn $case() { super::$case(super::Stage::gitea()) })* }
    };
}

on_every_forge![
    an_issue_reads_back_as_it_was_created,
    what_is_unknown_is_dropped_and_named,
    without_push_access_the_issue_is_bare,
    an_issue_is_edited_closed_and_reopened,
    labels_and_assignees_are_added_beside_the_others,
    a_label_is_created_once_however_many_there_are,
    of_many_that_reserve_a_label_at_once_one_gets_it,
    every_page_of_our_issues_is_listed_and_nothing_else,
    an_earlier_account_counts_once_it_is_named,
    a_deleted_issue_differs_from_one_out_of_sight,
    a_locked_issue_has_its_own_error,
    issues_turned_off_have_their_own_error,
    comments_are_listed_edited_and_deleted,
    a_graph_is_uploaded_where_the_forge_can,
    a_commit_leads_to_its_author_files_and_pull_request,
    a_pull_request_takes_a_status_and_one_kept_comment,
    the_longest_texts_are_taken,
    no_character_is_garbled_wherever_it_falls,
];

fn an_issue_reads_back_as_it_was_created(stage: Stage) {
    let (labels, assignees) = (names(&["area/a b&c", "regression"]), names(&["maintainer"]));
    let wanted = NewIssue { labels, assignees, milestone: Some("1.0".into()), ..plain() };
    let created = stage.bot().create_issue(&wanted).unwrap();
    assert_eq!(created.dropped, Dropped::default());

    let issue = present(&*stage.bot(), created.issue.number);
    assert_eq!(issue.url, created.issue.url);
    assert!(issue.open && issue.author.trusted && !issue.locked && issue.author.login == "bot");
    assert!(Timestamp::now().duration_since(issue.updated).abs() < SignedDuration::from_mins(5));
    let (title, body, labels, assignees, milestone) =
        (issue.title, issue.body, issue.labels, issue.assignees, issue.milestone);
    assert_eq!(NewIssue { title, body, labels, assignees, milestone }, wanted);
}

fn what_is_unknown_is_dropped_and_named(stage: Stage) {
    let long = "x".repeat(256);
    let wanted = NewIssue {
        labels: names(&["kept", &long]),
        assignees: names(&["nobody", "maintainer", "acme/team", "stranger"]),
        milestone: Some("9.9".into()),
        ..plain()
    };
    let created = stage.bot().create_issue(&wanted).unwrap();
    let assignees = names(&["nobody", "acme/team", "stranger"]);
    assert_eq!(created.dropped, Dropped { labels: vec![long], assignees, milestone: wanted.milestone });
}

fn without_push_access_the_issue_is_bare(stage: Stage) {
    let (labels, assignees, milestone) = (names(&["new"]), names(&["maintainer"]), Some("1.0".to_owned()));
    let wanted = NewIssue { labels, assignees, milestone, ..plain() };
    let forge = stage.stranger();
    let created = forge.create_issue(&wanted).unwrap();
    assert_eq!(forge.add_labels(created.issue.number, &wanted.labels).unwrap(), wanted.labels);
    assert_eq!(forge.add_assignees(created.issue.number, &wanted.assignees).unwrap(), wanted.assignees);
    let NewIssue { labels, assignees, milestone, .. } = wanted;
    assert_eq!(created.dropped, Dropped { labels, assignees, milestone });
}

fn an_issue_is_edited_closed_and_reopened(stage: Stage) {
    let forge = stage.bot();
    let wanted = NewIssue { labels: names(&["kept"]), assignees: names(&["maintainer"]), ..plain() };
    let number = forge.create_issue(&wanted).unwrap().issue.number;
    forge.edit_issue(number, IssueEdit { body: Some("one\r\ntwo"), title: None }).unwrap();
    assert_eq!(present(&*forge, number).title, "Slower");
    forge.edit_issue(number, IssueEdit { title: Some("Much slower"), body: None }).unwrap();

    for reason in [CloseReason::Completed, CloseReason::NotPlanned, CloseReason::Duplicate] {
        forge.close_issue(number, reason).unwrap();
        forge.close_issue(number, reason).unwrap();
        let closed = present(&*forge, number);
        let recorded = (stage.destination.kind == ForgeKind::GitHub).then_some(reason);
        assert_eq!((closed.open, closed.close_reason), (false, recorded));
        forge.reopen_issue(number).unwrap();
    }
    let issue = present(&*forge, number);
    assert_eq!((&*issue.title, &*issue.body, issue.open), ("Much slower", "one\ntwo", true));
    assert_eq!((issue.labels, issue.assignees), (wanted.labels, wanted.assignees));
}

fn labels_and_assignees_are_added_beside_the_others(stage: Stage) {
    let forge = stage.bot();
    let wanted = NewIssue { labels: names(&["a", "b/c d"]), assignees: names(&["bot"]), ..plain() };
    let number = forge.create_issue(&wanted).unwrap().issue.number;
    assert_eq!(forge.add_labels(number, &names(&["a", "e"])).unwrap(), names(&[]));
    forge.remove_label(number, "b/c d").unwrap();
    forge.remove_label(number, "absent").unwrap();
    assert_eq!(forge.add_assignees(number, &names(&["maintainer", "nobody"])).unwrap(), ["nobody"]);
    let issue = present(&*forge, number);
    assert_eq!((issue.labels, issue.assignees), (names(&["a", "e"]), names(&["bot", "maintainer"])));
}

fn a_label_is_created_once_however_many_there_are(stage: Stage) {
    let wanted = NewIssue { labels: (0..55).map(|index| format!("label-{index}")).collect(), ..plain() };
    for _ in 0..2 {
        assert!(stage.bot().create_issue(&wanted).unwrap().dropped.is_empty());
    }
    assert_eq!(stage.label_count(), 55);
}

fn every_page_of_our_issues_is_listed_and_nothing_else(stage: Stage) {
    let forge = stage.bot();
    let look_alike = open(&*stage.stranger());
    let (pull_request, _) = stage.open_pull_request();
    let numbers: Vec<u64> = (0..53).map(|_| open(&*forge)).collect();
    forge.close_issue(numbers[0], CloseReason::Completed).unwrap();

    assert_eq!(our_numbers(&*stage.bot()), numbers);
    assert!(!present(&*forge, look_alike).author.trusted);
    assert_eq!(forge.issue(pull_request).unwrap(), IssueLookup::Deleted);
    let since = |hours| forge.our_issues(Some(Timestamp::now() + SignedDuration::from_hours(hours))).unwrap();
    assert_eq!((since(-1).len(), since(1).len()), (53, 0));
}

fn an_earlier_account_counts_once_it_is_named(mut stage: Stage) {
    let numbers = [open(&*stage.stranger()), open(&*stage.bot())];
    let forge = stage.bot();
    assert_eq!(our_numbers(&*forge), numbers[1..]);
    forge.trust("stranger");
    assert_eq!(our_numbers(&*forge), numbers);
    stage.destination.authors = names(&["stranger", "long-gone"]);
    assert_eq!(our_numbers(&*stage.bot()), numbers);
}

fn a_deleted_issue_differs_from_one_out_of_sight(mut stage: Stage) {
    let number = open(&*stage.bot());
    stage.delete(number);
    assert_eq!(stage.bot().issue(number).unwrap(), IssueLookup::Deleted);
    assert_eq!(stage.bot().issue(99).unwrap(), IssueLookup::Deleted);
    assert!(our_numbers(&*stage.bot()).is_empty());

    let refusal = stage.connect("a-revoked-token", Mode::Live).issue(number);
    assert!(matches!(refusal, Err(ForgeError::BadToken { .. })), "{refusal:?}");
    stage.destination.repository = "acme/hidden".into();
    assert!(matches!(stage.bot().issue(number), Err(ForgeError::NotFound { .. })));
    assert!(matches!(stage.bot().our_issues(None), Err(ForgeError::NotFound { .. })));
}

fn a_locked_issue_has_its_own_error(stage: Stage) {
    let forge = stage.stranger();
    let number = open(&*forge);
    stage.lock(number);
    assert!(present(&*forge, number).locked);
    let refusal = forge.comment(Thread::Issue(number), "News");
    assert!(matches!(refusal, Err(ForgeError::Locked { .. })), "{refusal:?}");
}

fn issues_turned_off_have_their_own_error(stage: Stage) {
    let forge = stage.bot();
    let number = open(&*forge);
    stage.disable_issues();
    for error in [forge.create_issue(&plain()).unwrap_err(), forge.issue(number).unwrap_err()] {
        assert!(matches!(error, ForgeError::IssuesDisabled { .. }), "{error}");
    }
}

fn comments_are_listed_edited_and_deleted(stage: Stage) {
    let forge = stage.bot();
    let thread = Thread::Issue(open(&*forge));
    stage.stranger().comment(thread, "Me too").unwrap();
    let ours: Vec<_> =
        (0..52).map(|index| forge.comment(thread, &format!("News {index}")).unwrap()).collect();
    forge.edit_comment(thread, ours[0].id, "Better news").unwrap();
    forge.delete_comment(thread, ours[1].id).unwrap();
    forge.delete_comment(thread, ours[1].id).unwrap();

    let listed = stage.bot().comments(thread).unwrap();
    let first: Vec<_> = listed[..2].iter().map(|it| (&*it.body, it.author.trusted)).collect();
    assert_eq!(first, [("Me too", false), ("Better news", true)]);
    assert_eq!(listed[2..], ours[2..]);
}

fn a_graph_is_uploaded_where_the_forge_can(stage: Stage) {
    let forge = stage.bot();
    let number = open(&*forge);
    let svg = "<svg xmlns=\"http://www.w3.org/2000/svg\"><!--stepwatch-0-boundary--></svg>";
    let upload = forge.upload_graph(number, "graph.svg", svg).unwrap();
    assert_eq!(upload.is_some(), stage.destination.kind.takes_uploads());
    match stage.destination.kind {
        ForgeKind::GitHub => {}
        ForgeKind::GitLab => assert_eq!(stage.fake().state().uploads, [svg]),
        ForgeKind::Gitea => {
            assert_eq!(forge.our_issues(None).unwrap()[0].attachments, upload.as_slice());
            forge.delete_attachment(number, upload.unwrap().id).unwrap();
            assert!(present(&*forge, number).attachments.is_empty());
        }
    }
}

fn a_commit_leads_to_its_author_files_and_pull_request(stage: Stage) {
    let (number, head) = stage.open_pull_request();
    stage.merge(number, &head);
    let (forge, repository) = (stage.bot(), &stage.destination.repository);
    let commit = Commit { author: Some("maintainer".into()), files: names(&["docs/CODEOWNERS"]) };
    assert_eq!(forge.commit(repository, &head).unwrap(), Some(commit));
    let found = forge.pull_requests_of(repository, &head).unwrap();
    assert_eq!(
        found.iter().map(|it| (it.number, it.state)).collect::<Vec<_>>(),
        [(number, PullRequestState::Merged)]
    );
    assert_eq!(forge.file(repository, "docs/CODEOWNERS").unwrap().as_deref(), Some(OWNERS));

    let unknown = "12".repeat(20);
    assert_eq!(forge.commit(repository, &unknown).unwrap(), None);
    assert_eq!(forge.pull_requests_of(repository, &unknown).unwrap(), []);
    assert_eq!(forge.file(repository, "CODEOWNERS").unwrap(), None);
}

fn a_pull_request_takes_a_status_and_one_kept_comment(stage: Stage) {
    let (number, head) = stage.open_pull_request();
    let forge = stage.bot();
    let found = forge.pull_request(number).unwrap();
    assert_eq!((&found.head, found.state, &*found.author), (&head, PullRequestState::Open, "bot"));

    let (name, description, url) = ("stepwatch".into(), "é".repeat(300), Some(found.url));
    let status = Status { state: StatusState::Failure, name, description, url };
    forge.set_status(&head, &status).unwrap();
    assert!(stage.status(&head).starts_with("fail"));
    assert!(matches!(stage.stranger().set_status(&head, &status), Err(ForgeError::Permission { .. })));
    forge.set_status(&head, &Status { state: StatusState::Success, url: None, ..status }).unwrap();
    assert_eq!(stage.status(&head), "success");

    let thread = Thread::PullRequest(number);
    stage.stranger().comment(thread, "<!-- a -->\nPasted").unwrap();
    let keep = |marker, text| keep_comment(&*stage.bot(), thread, marker, text).unwrap().0;
    assert_eq!(keep("<!-- a -->", "One\n"), Kept::Created);
    assert_eq!(keep("<!-- b -->", "<!-- a -->"), Kept::Created);
    assert_eq!(keep("<!-- a -->", "One\n"), Kept::Unchanged);
    assert_eq!(keep("<!-- a -->", "Two"), Kept::Updated);
    let bodies: Vec<String> = forge.comments(thread).unwrap().into_iter().map(|it| it.body).collect();
    assert_eq!(bodies, ["<!-- a -->\nPasted", "<!-- a -->\nTwo", "<!-- b -->\n<!-- a -->"]);
}

fn the_longest_texts_are_taken(stage: Stage) {
    let forge = stage.bot();
    let limits = forge.limits();
    let (title, body, label) =
        ("t".repeat(limits.title), "é ".repeat(limits.body / 2), "l".repeat(limits.label));
    let wanted = NewIssue { title, body, labels: vec![label], ..plain() };
    let issue = forge.create_issue(&wanted).unwrap().issue;
    assert_eq!((issue.title, issue.labels), (wanted.title, wanted.labels));
    assert!(issue.body.trim() == wanted.body.trim());
}

fn no_character_is_garbled_wherever_it_falls(stage: Stage) {
    let forge = stage.bot();
    let number = open(&*forge);
    let text = "µ→🐌\n\"\\ x".repeat(5000);
    // One shift for each byte of the repeated part, as it is sent.
    for shift in 0..32 {
        let body = "-".repeat(shift) + &text;
        forge.edit_issue(number, IssueEdit { body: Some(&body), title: None }).unwrap();
        assert!(present(&*forge, number).body == body, "shifted by {shift}");
    }
}

fn of_many_that_reserve_a_label_at_once_one_gets_it(stage: Stage) {
    let before = stage.label_count();
    let racers = [(); 6]
        .map(|()| stage.bot())
        .map(|forge| std::thread::spawn(move || forge.reserve_label("turn").unwrap()));
    let outcomes = racers.map(|racer| racer.join().unwrap());
    let count = |outcome| outcomes.iter().filter(|&&it| it == outcome).count();
    assert_eq!([count(Reservation::Ours), count(Reservation::Taken)], [1, 5]);
    [(); 2].into_iter().for_each(|()| stage.bot().delete_label("turn").unwrap());
    assert_eq!(stage.label_count(), before);
    assert_eq!(stage.stranger().reserve_label("turn").unwrap(), Reservation::NotAllowed);
}
