//! One comment stays one.

use std::sync::{Arc, Barrier};
use std::thread;

use stepwatch_fake_forge::Fault;
use stepwatch_forge::{Forge, ForgeError, Kept, Thread, keep_comment};

use crate::stage::{Stage, fakes, names};

fn keep(forge: &dyn Forge, number: u64, text: &str) -> Result<Kept, ForgeError> {
    keep_comment(forge, Thread::PullRequest(number), "<!-- m -->", text).map(|(kept, _)| kept)
}

fn bodies(stage: &Stage, number: u64) -> Vec<String> {
    stage.fake().state().pull_request(number).comments.iter().map(|it| it.body.clone()).collect()
}

#[test]
fn a_lost_request_or_reply_leaves_one_comment() {
    for fault in [Fault::LostReply, Fault::LostRequest, Fault::StatusAfterwards(500), Fault::Status(502)] {
        for stage in fakes() {
            let (number, _) = stage.open_pull_request();
            stage.fake().fail_times("POST", "", fault.clone(), 2);
            assert_eq!(keep(&*stage.bot(), number, "One"), Ok(Kept::Created));
            assert_eq!(bodies(&stage, number), ["<!-- m -->\nOne"]);
        }
    }
}

#[test]
fn trying_again_has_an_end() {
    for stage in fakes() {
        let (number, _) = stage.open_pull_request();
        stage.fake().fail_times("POST", "", Fault::Status(502), 99);
        assert!(matches!(keep(&*stage.bot(), number, "One"), Err(ForgeError::MayHaveHappened { .. })));
        assert_eq!(stage.fake().writes().len(), 3);
    }
}

#[test]
fn jobs_that_all_found_no_comment_leave_one() {
    for stage in fakes() {
        let (number, _) = stage.open_pull_request();
        stage.fake().fail_times("POST", "", Fault::WaitFor(Arc::new(Barrier::new(3))), 3);
        thread::scope(|scope| {
            for text in ["One", "Two", "Three"] {
                let forge = stage.bot();
                scope.spawn(move || keep(&*forge, number, text).unwrap());
            }
        });
        assert_eq!(bodies(&stage, number).len(), 1);
    }
}

#[test]
fn a_comment_that_only_an_earlier_account_may_edit_gets_one_successor() {
    let mut stage = Stage::gitlab();
    stage.destination.authors = names(&["old-bot"]);
    let (number, _) = stage.open_pull_request();
    stage.fake().state().comment(number, "old-bot", "<!-- m -->\nOld");
    assert_eq!(keep(&*stage.bot(), number, "One"), Ok(Kept::Created));
    assert_eq!(keep(&*stage.bot(), number, "Two"), Ok(Kept::Updated));
    assert_eq!(bodies(&stage, number), ["<!-- m -->\nOld", "<!-- m -->\nTwo"]);
}
