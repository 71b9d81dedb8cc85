use std::fs;
use std::time::Duration;

use stepwatch_lab::process::{Cpus, Ending, Finished, Interrupt, Launch, run};

/// Also gives what it printed.
fn finish(launch: Launch) -> (Finished, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let file = Some(path.clone());
    let launch =
        Launch { folder: Some(folder.path().into()), stdout: file.clone(), stderr: file.clone(), ..launch };
    (run(&launch, &Interrupt::default()).unwrap(), fs::read_to_string(path).unwrap())
}

#[test]
fn a_process_gets_its_environment_and_its_ending_is_told() {
    let (finished, printed) = finish(Launch {
        variables: vec![("A".into(), "1 2".into())],
        removed_variables: vec!["HOME".into()],
        ..Launch::shell("cat; echo \"$A/$HOME\"; echo err >&2; exit 3")
    });
    assert_eq!((finished.ending, printed.as_str()), (Ending::Exited(3), "1 2/\nerr\n"));
    assert!(finished.usage.minor_faults.unwrap() > 0);
    assert_eq!(finish(Launch::shell("kill -9 $$")).0.ending.to_string(), "was ended by SIGKILL");
    let missing = run(&Launch::line("no-such-program 1"), &Interrupt::default()).unwrap_err();
    assert_eq!(missing.to_string(), "cannot start `no-such-program`: it is not on the PATH");
}

#[test]
fn only_plain_words_go_without_a_shell() {
    for (line, typed) in [
        ("./a  --n=1 b\n", "./a --n=1 b"),
        ("a | b", "/bin/sh -c 'a | b'"),
        ("a\nb", "/bin/sh -c 'a\nb'"),
        ("N=1 a", "/bin/sh -c 'N=1 a'"),
        ("exit 1", "/bin/sh -c 'exit 1'"),
        ("a 'b'", r"/bin/sh -c 'a '\''b'\'''"),
    ] {
        assert_eq!(Launch::line(line).command_line(), typed);
    }
}

#[test]
fn an_interrupt_ends_the_process() {
    let (folder, interrupt) = (tempfile::tempdir().unwrap(), Interrupt::default());
    let launch = Launch { folder: Some(folder.path().into()), ..Launch::shell("touch started; sleep 600") };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !folder.path().join("started").exists() {
                std::thread::sleep(Duration::from_millis(5));
            }
            interrupt.set();
        });
        assert_eq!(run(&launch, &interrupt).unwrap().ending, Ending::Interrupted);
    });
}

#[test]
fn lists_of_cpus_are_read() {
    assert_eq!("3, 0-1".parse::<Cpus>().unwrap().to_string(), "0,1,3");
    assert!(["", "a", "2-1", "0-99999999999"].iter().all(|text| text.parse::<Cpus>().is_err()));
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    #[test]
    fn nothing_outlives_a_run_even_in_a_session_of_its_own() {
        let start = "sleep 600 & echo $!; setsid sh -c 'sleep 600 & echo $! $$; touch up; wait' & \
                     until [ -e up ]; do sleep 0.01; done";
        let limit = Duration::from_secs(1);
        for (line, time_limit, ending) in [
            (start.to_owned(), None, Ending::Exited(0)),
            (format!("{start}; wait"), Some(limit), Ending::TimedOut(limit)),
        ] {
            let (finished, printed) = finish(Launch { time_limit, ..Launch::shell(&line) });
            assert_eq!(finished.ending, ending);
            assert!(time_limit.is_some() || printed.split_whitespace().count() == 3);
            assert!(printed.split_whitespace().all(|id| !fs::exists(format!("/proc/{id}")).unwrap()));
        }
    }

    #[test]
    fn the_parents_size_is_not_taken_for_the_childs() {
        let ballast = std::hint::black_box(vec![1_u8; 64 << 20]);
        let small = finish(Launch::line("true")).0.usage;
        assert!(small.peak_memory.is_none() && small.peak_memory_below.unwrap() >= 64 << 20, "{small:?}");
        drop(ballast);
        let large = finish(Launch::line("dd if=/dev/zero of=/dev/null bs=48M count=1")).0.usage;
        assert!((48 << 20..56 << 20).contains(&large.peak_memory.unwrap()), "{large:?}");
    }

    #[test]
    fn pinning_holds_for_the_child_alone() {
        let allowed = || finish(Launch::line("grep Cpus_allowed_list /proc/self/status")).1;
        let before = allowed();
        let cpu = before.split_whitespace().last().unwrap().parse::<Cpus>().unwrap().iter().last().unwrap();
        let launch = Launch::line("grep Cpus_allowed_list /proc/self/status");
        let pinned = finish(Launch { cpus: cpu.to_string().parse().ok(), ..launch.clone() }).1;
        assert_eq!((pinned, allowed()), (format!("Cpus_allowed_list:\t{cpu}\n"), before));
        let beyond = Launch { cpus: format!("{cpu},1023").parse().ok(), ..launch };
        assert!(run(&beyond, &Interrupt::default()).unwrap_err().to_string().contains("CPU 1023 does not"));
    }

    #[test]
    fn the_threads_of_descendants_are_seen() {
        let are_seen_within = |seconds: f64| {
            let launch = Launch { samples_threads: true, ..Launch::shell(&format!("sleep {seconds}; :")) };
            let threads = finish(launch).0.usage.threads;
            ["sh", "sleep"].iter().all(|name| threads.iter().any(|it| it.name == *name))
        };
        // A busy machine may give the sampler no turn during a short run.
        assert!([0.5, 5.0, 60.0].into_iter().any(are_seen_within));
    }
}
