//! Orders commits of which only some are on git's line.

use stepwatch_model::Timestamp;

/// What is known of one commit's place.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clues {
    pub depth: Option<u32>,
    pub time: Option<Timestamp>,
}

/// The rows of `commits`, oldest first. Those with a depth follow it. Each other commit comes after
/// as many of them as precede it in time, or without a time in rows. Counting, where a search would
/// do, keeps one commit with a wrong clock from misplacing the rest.
pub(crate) fn order(commits: &[Clues]) -> Vec<usize> {
    let on_line: Vec<usize> = (0..commits.len()).filter(|&row| commits[row].depth.is_some()).collect();
    let steps_back =
        on_line.windows(2).filter(|pair| commits[pair[0]].depth > commits[pair[1]].depth).count();
    let newest_first = 2 * steps_back > on_line.len().saturating_sub(1);
    let age_rank = |row: usize| if newest_first { commits.len() - 1 - row } else { row };

    let depths = sorted(on_line.iter().map(|&row| (commits[row].depth, row)));
    let times = sorted(on_line.iter().map(|&row| (commits[row].time, age_rank(row))));
    let ranks = sorted(on_line.iter().map(|&row| age_rank(row)));

    let mut rows: Vec<usize> = (0..commits.len()).collect();
    rows.sort_by_cached_key(|&row| {
        let Clues { depth, time } = commits[row];
        let line_commits_before = match (depth, time) {
            (Some(_), _) => depths.partition_point(|&other| other < (depth, row)),
            (None, Some(_)) => times.partition_point(|&other| other < (time, age_rank(row))),
            (None, None) => ranks.partition_point(|&other| other < age_rank(row)),
        };
        (line_commits_before, depth.is_some(), time, age_rank(row))
    });
    rows
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is `DEPTH@TIME`, and either may be left out.
    fn check(rows: &str, expected: &str) {
        let words: Vec<&str> = rows.split(' ').collect();
        let clues = |word: &&str| {
            let (depth, time) = word.split_once('@').unwrap_or((word, ""));
            let time = time.parse().ok().map(|second| Timestamp::from_second(second).unwrap());
            Clues { depth: depth.parse().ok(), time }
        };
        let commits: Vec<Clues> = words.iter().map(clues).collect();
        assert_eq!(order(&commits).iter().map(|&row| words[row]).collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn depth_outranks_time() {
        check("2@10 0@20 1@30", "0@20 1@30 2@10");
    }

    #[test]
    fn a_commit_off_the_line_is_placed_by_its_time() {
        check("0@10 1@20 2@30 x@25 y@5 z@40", "y@5 0@10 1@20 x@25 2@30 z@40");
    }

    #[test]
    fn equal_times_leave_the_rows_in_order() {
        check("0@10 x@10 1@10 y@10", "0@10 x@10 1@10 y@10");
    }

    #[test]
    fn one_wrong_clock_does_not_move_other_commits_far() {
        check("0@999 1@20 2@30 3@40 x@45 4@50", "0@999 1@20 2@30 x@45 3@40 4@50");
    }

    #[test]
    fn a_commit_without_a_time_keeps_its_neighbours() {
        check("x 0@1 y z 1@2 2@3", "x 0@1 y z 1@2 2@3");
        check("2@3 1@2 z y 0@1 x", "x 0@1 y z 1@2 2@3");
    }

    #[test]
    fn a_single_commit_on_the_line_changes_nothing() {
        check("x y z 0@5", "x y z 0@5");
    }
}
