//! When the forge, or the way to it, misbehaves.

use std::time::{Duration, Instant};

use stepwatch_fake_forge::{Access, Fate, Fault, TOKEN};
use stepwatch_forge::{ForgeError, IssueEdit, IssueLookup, Mode, Thread, Token, connect};

use crate::stage::{Stage, fakes, open, our_numbers, plain, present};

#[test]
fn a_create_whose_fate_is_unknown_is_sent_once() {
    for (fault, created) in [
        (Fault::LostReply, 1),
        (Fault::StatusAfterwards(502), 1),
        (Fault::LostRequest, 0),
        (Fault::Status(500), 0),
        (Fault::NotJson, 0),
    ] {
        for stage in fakes() {
            stage.fake().fail("POST", "/issues", fault.clone());
            let error = stage.bot().create_issue(&plain()).unwrap_err();
            assert!(matches!(error, ForgeError::MayHaveHappened { .. }), "{fault:?}: {error}");
            assert_eq!((stage.fake().writes().len(), our_numbers(&*stage.bot()).len()), (1, created));
        }
    }
}

#[test]
fn a_create_that_times_out_is_sent_once() {
    for timeout in [2, 10, 60].map(Duration::from_secs) {
        let mut stage = Stage::github();
        stage.destination.waiting.timeout = timeout;
        stage.fake().fail("POST", "/issues", Fault::LateReply(Duration::from_secs(3600)));
        let created = stage.bot().create_issue(&plain());
        // On a slow machine the time may end before the request has arrived, which shows nothing.
        if !stage.fake().writes().is_empty() {
            assert!(matches!(created, Err(ForgeError::MayHaveHappened { .. })));
            return assert_eq!(stage.fake().writes().len(), 1);
        }
    }
    panic!("the request never arrived");
}

#[test]
fn reads_and_edits_outlast_an_outage() {
    for stage in fakes() {
        let forge = stage.bot();
        let number = open(&*forge);
        stage.fake().fail("P", "", Fault::LostReply);
        stage.fake().fail_times("", "", Fault::Status(503), 3);
        forge.edit_issue(number, IssueEdit { body: Some("New"), title: None }).unwrap();
        stage.fake().fail("GET", "", Fault::LostRequest);
        assert_eq!(present(&*forge, number).body, "New");
    }
}

#[test]
fn a_lasting_outage_ends_after_five_tries() {
    for stage in fakes() {
        stage.fake().fail_times("", "", Fault::Status(500), 99);
        assert!(matches!(stage.bot().our_issues(None), Err(ForgeError::Unavailable { .. })));
        assert_eq!(stage.fake().requests().len(), 5);
    }
}

#[test]
fn a_rate_limit_is_waited_out_for_as_long_as_it_asks() {
    for (fault, seconds) in [
        (Fault::PrimaryRateLimit { seconds: 200 }, 200..=201),
        (Fault::SecondaryRateLimit { retry_after: Some(7) }, 7..=7),
        (Fault::SecondaryRateLimit { retry_after: None }, 60..=60),
    ] {
        for stage in fakes() {
            let forge = stage.bot();
            stage.fake().fail("POST", "/issues", fault.clone());
            let started = Instant::now();
            assert_eq!([open(&*forge)], *our_numbers(&*forge));
            // This limit ends at a set time, which comes nearer while the reply is on its way.
            let is_running = matches!(fault, Fault::PrimaryRateLimit { .. });
            let least = u64::saturating_sub(
                *seconds.start(),
                if is_running { started.elapsed().as_secs() } else { 0 },
            );
            let notices = forge.take_notices();
            let waited = notices[0].split(' ').nth(1).unwrap().parse().unwrap();
            assert!((least..=*seconds.end()).contains(&waited), "{notices:?}");
        }
    }
}

#[test]
fn all_waits_share_one_bound() {
    for stage in fakes() {
        let forge = stage.bot();
        let limit = Fault::SecondaryRateLimit { retry_after: Some(400) };
        stage.fake().fail("POST", "", limit.clone());
        open(&*forge);
        stage.fake().fail("POST", "", limit);
        assert!(matches!(forge.create_issue(&plain()), Err(ForgeError::RateLimited { seconds: 400, .. })));
        stage.fake().fail("POST", "", Fault::SecondaryRateLimit { retry_after: Some(u64::MAX) });
        assert!(matches!(forge.create_issue(&plain()), Err(ForgeError::RateLimited { .. })));
    }
}

#[test]
fn writes_to_github_are_spaced() {
    let mut stage = Stage::github();
    stage.destination.waiting.scale = 1.0;
    let (forge, start) = (stage.bot(), Instant::now());
    forge.comment(Thread::Issue(open(&*forge)), "News").unwrap();
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_permission_error_names_the_scope_and_is_not_retried() {
    for (stage, scope) in fakes().into_iter().zip(["`issues: write`", "the scope `api`"]) {
        stage.fake().state().access = Access::ReadOnly;
        let error = stage.bot().create_issue(&plain()).unwrap_err();
        assert!(
            matches!(error, ForgeError::Permission { .. }) && error.to_string().contains(scope),
            "{error}"
        );
        assert_eq!(stage.fake().writes().len(), 1);
    }
}

#[test]
fn nothing_goes_to_another_host() {
    for stage in fakes() {
        let forge = stage.bot();
        stage.fake().state().largest_page = 1;
        let numbers = [open(&*forge), open(&*forge), open(&*forge)];
        stage.fake().fail_times("GET", "/issues", Fault::LinkElsewhere, 3);
        assert_eq!(our_numbers(&*forge), numbers);
        stage.fake().fail_times("", "", Fault::RedirectElsewhere, 2);
        assert!(matches!(forge.our_issues(None), Err(ForgeError::Redirected { .. })));
        assert!(matches!(forge.create_issue(&plain()), Err(ForgeError::Redirected { .. })));
        assert!(stage.fake().requests_elsewhere().is_empty());
    }
}

#[test]
fn the_token_is_never_shown() {
    let stage = Stage::github();
    stage.fake().fail("", "", Fault::EchoToken);
    let error = stage.bot().our_issues(None).unwrap_err();
    assert!(error.to_string().contains("(Bad header: Bearer [token])"), "{error}");
    let shown = format!("{error:?} {:?} {:?}", Token::new(TOKEN), Token::new(&format!("{TOKEN}\nmore")));
    assert!(!shown.contains(TOKEN), "{shown}");
    assert!(matches!(
        connect(&stage.destination, Token::new(" ").unwrap(), Mode::Live),
        Err(ForgeError::NoToken)
    ));
}

#[test]
fn a_sign_in_page_is_not_taken_for_an_empty_list() {
    for stage in fakes() {
        stage.fake().fail("GET", "/issues", Fault::NotJson);
        assert!(matches!(stage.bot().our_issues(None), Err(ForgeError::BadReply { .. })));
    }
}

#[test]
fn a_transferred_issue_gives_its_new_address() {
    for stage in fakes() {
        let number = open(&*stage.bot());
        stage.fake().state().issue(number).fate = Fate::Transferred;
        let found = stage.bot().issue(number).unwrap();
        assert!(
            matches!(&found, IssueLookup::Transferred { url } if url.contains("/acme/other/")),
            "{found:?}"
        );
        assert!(stage.bot().our_issues(None).unwrap().iter().all(|issue| issue.transferred));
    }
}

#[test]
fn a_renamed_repository_has_transferred_nothing() {
    let stage = Stage::github();
    stage.fake().state().is_renamed = true;
    let number = open(&*stage.bot());
    assert_eq!(our_numbers(&*stage.bot()), [present(&*stage.bot(), number).number]);
}

#[test]
fn the_tokens_of_actions_and_apps_find_their_issues() {
    let stage = Stage::github();
    let mut numbers = Vec::new();
    for account in ["github-actions[bot]", "benchmarks[bot]"] {
        stage.fake().state().account = account.into();
        numbers.push(open(&*stage.bot()));
        assert_eq!(our_numbers(&*stage.bot()), numbers);
    }
}

#[test]
fn an_app_that_cannot_learn_its_name_does_not_take_its_issues_for_absent() {
    let mut stage = Stage::github();
    stage.fake().state().account = "benchmarks[bot]".into();
    let number = open(&*stage.bot());
    stage.fake().fail_times("POST", "/graphql", Fault::Status(403), 2);
    assert!(stage.bot().our_issues(None).unwrap_err().to_string().contains("forge.authors"));
    stage.destination.authors.push("benchmarks[bot]".into());
    assert_eq!(our_numbers(&*stage.bot()), [number]);
}

#[test]
fn an_endless_reply_is_given_up_and_not_asked_for_again() {
    let stage = Stage::github();
    stage.fake().fail_times("GET", "/issues/1", Fault::Huge(65 << 20), 9);
    assert!(matches!(stage.bot().issue(1), Err(ForgeError::Unavailable { .. })));
    assert_eq!(stage.fake().requests().iter().filter(|it| it.path.ends_with("/issues/1")).count(), 1);
}
