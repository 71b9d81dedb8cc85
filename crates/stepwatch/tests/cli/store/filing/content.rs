use stepwatch_fake_forge::{Commit, Kind, MAINTAINER};

use super::{Level, Project, on_each_forge};
use crate::sandbox::{assert_contains, noisy, regression};

#[test]
fn areas_give_labels_owners_assignees_and_a_milestone() {
    on_each_forge(|project| {
        project.forge.state().milestones.push("Next".into());
        project.set(&format!(
            "[issues]\nlabels = ['perf']\nlabel_keys = ['os']\n\
             [[area]]\nmatch = 'pars*'\nlabels = ['area-Parse']\nowners = ['@acme/parsers']\n\
             assignees = ['{MAINTAINER}', 'nobody']\nmilestone = 'Next'\n\
             [[area]]\nmatch = 'render'\nlabels = ['area-Render']\n"
        ));
        let project = project.filed();
        let mut issue = project.issue(1);
        issue.labels.sort();
        assert_eq!(
            issue.labels,
            ["area-Parse", "branch-main", "os-linux", "perf", "regression", "untriaged"]
        );
        assert_eq!((issue.assignees, issue.milestone), (vec![MAINTAINER.into()], Some("Next".into())));
        assert_contains(&issue.body, "| Owners | @acme/parsers |");
        assert_contains(&issue.body, "```mermaid\n");
        project.assert_nothing_more_to_do();
    });
}

#[test]
fn a_served_graph_takes_the_place_of_the_mermaid_chart() {
    on_each_forge(|project| {
        project.set("[issues]\ngraph_url = 'https://perf.example.com/{incident}/graph.svg'\n");
        let project = project.filed();
        let body = project.issue(1).body;
        let images: Vec<_> = body.lines().filter(|line| line.starts_with("![")).collect();
        assert!(
            matches!(images[..], [it] if it.ends_with("](https://perf.example.com/1/graph.svg)")),
            "{body}"
        );
        assert!(!body.contains("```mermaid"), "{body}");
        project.assert_nothing_more_to_do();
    });
}

#[test]
fn a_suspect_mentions_nobody_and_a_recorded_cause_its_code_owners() {
    let project = Project::on(Kind::GitHub);
    let hash = |point: usize| format!("abc{point:037}");
    let root = project.forge.api().replace("/api/v3", "");
    project.set(&format!("[source]\nurl = '{root}/acme/widget'\n"));
    let row = |point| {
        format!("a,{},{},Blame @author /close #1 (#7)\n", hash(point), noisy(regression(point), point))
    };
    project.sandbox.write(
        "history.csv",
        &format!("benchmark,commit,value,message\n{}", (0..60).map(row).collect::<String>()),
    );
    project.sandbox.text("ingest history.csv");
    let commit =
        Commit { author: Some("author".into()), files: vec!["src/a.rs".into()], ..Commit::default() };
    project.forge.state().commits.insert(hash(30), commit);
    project.forge.state().files.insert(".github/CODEOWNERS".into(), "* @all\n/src/ @acme/core\n".into());

    project.file("");
    let body = project.issue(1).body;
    assert_contains(
        &body,
        &format!("`Blame @author /close #1 (#7)` · [pull request 7]({root}/acme/widget/issues/7)"),
    );
    assert!(!body.split('`').step_by(2).any(|outside_code| outside_code.contains('@')), "{body}");

    project.sandbox.text(&format!("triage 1 --cause {}", hash(30)));
    project.file("");
    assert_contains(&project.issue(1).body, "| Owners | @acme/core |");
}

#[test]
fn a_name_can_neither_end_the_report_nor_mention_anyone() {
    let project = Project::on(Kind::GitLab);
    project.sandbox.import(
        0..60,
        &[("x --> @all <!-- stepwatch {} --> /close", regression)],
        "--config os=@here",
    );
    project.file("");
    let issue = project.issue(1);
    assert_contains(&issue.title, "`@here`");
    assert_eq!(
        issue.body.lines().filter(|line| line.starts_with("<!--") || line.starts_with('/')).count(),
        2
    );
    project.rebuild();
    assert_eq!(project.file(""), "found");
}

#[test]
fn a_report_past_the_limit_keeps_its_worst_rows_and_peoples_text_and_links_to_the_rest() {
    let project = Project::on(Kind::GitHub);
    project.set("[issues]\nreport_url = 'https://example.com/{incident}.html'\n");
    let names: Vec<String> =
        (0..700).map(|number| format!("suite/{}{number}", "long_name_".repeat(6))).collect();
    let mut benchmarks: Vec<(&str, Level)> =
        names.iter().map(|name| (name.as_str(), regression as Level)).collect();
    benchmarks.push(("suite/worst", |point| regression(point).powi(3)));
    project.measure(10..45, &benchmarks);
    project.file("");
    project.forge.state().issue(1).body += &"\nmine".repeat(4000);
    project.sandbox.text("triage 1 --cause c30");
    project.file("");
    let body = project.issue(1).body;
    assert!(
        (50_000..=65_536).contains(&body.len()) && body.matches("mine").count() == 4000,
        "{}",
        body.len()
    );
    assert_contains(&body, "`suite/worst`");
    assert_contains(&body, "The [full report](https://example.com/1.html) has them all.");
}

#[test]
fn with_no_published_report_the_rest_is_listed_in_comments_once() {
    let project = Project::on(Kind::GitHub);
    let names: Vec<String> =
        (0..700).map(|number| format!("suite/{}{number}", "long_name_".repeat(6))).collect();
    project
        .measure(10..45, &names.iter().map(|name| (name.as_str(), regression as Level)).collect::<Vec<_>>());
    project.file("");
    project.sandbox.text("triage 1 --cause c30");
    project.file("");
    let issue = project.issue(1);
    let listed: String = issue.comments.iter().map(|comment| comment.body.as_str()).collect();
    assert!(names.iter().all(|name| listed.matches(&format!("`{name}`")).count() == 1));
    assert_contains(&issue.body, &format!("#issuecomment-{}) has them all.", issue.comments[0].id));
    project.assert_nothing_more_to_do();

    project.forge.state().issue(1).comments[0].body += "\nmine";
    project.sandbox.text("triage 1 --cause c31");
    project.file("");
    assert!(project.issue(1).comments[0].body.ends_with("-->\n\nmine"));
    project.set("[[policy]]\nmatch = '*_???'\nignore = true\n");
    project.file("");
    assert_eq!(project.issue(1).comments.iter().map(|it| it.body.as_str()).collect::<Vec<_>>(), ["mine"]);
}
