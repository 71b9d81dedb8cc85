//! The order of the stored commits: by first parent where it is known, else by time, else by arrival.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use stepwatch_model::{CommitDetails, CommitIndex, CommitRange, Commits, Timestamp};
use stepwatch_store::{CommitId, StoredCommit};

/// Every commit of a project, measured or not, oldest first. A commit's index here is its *rank*.
pub(crate) struct Lineage {
    commits: Vec<(CommitId, StoredCommit)>,
    ranks: HashMap<CommitId, CommitIndex>,
    places: Vec<Place>,
    /// The oldest commit of each stretch of the main branch that parents connect.
    roots: Vec<CommitIndex>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    /// On the main branch's line.
    Main,
    /// It branches off that line.
    Aside,
    Unknown,
}

impl Lineage {
    /// `on_main` are the commits that were measured as the main branch, and `tip` is where that
    /// branch was last seen.
    pub fn new(
        commits: Vec<(CommitId, StoredCommit)>,
        on_main: &HashSet<CommitId>,
        tip: Option<CommitId>,
    ) -> Self {
        let commits = ordered(commits);
        let ranks = (0..).zip(&commits).map(|(rank, (id, _))| (*id, CommitIndex(rank))).collect();
        let mut lineage =
            Self { places: vec![Place::Unknown; commits.len()], commits, ranks, roots: Vec::new() };
        lineage.trace_main(on_main, tip);
        lineage
    }

    /// Where the ancestry forks, the main branch is the side with its tip, else with its newest run.
    fn trace_main(&mut self, on_main: &HashSet<CommitId>, tip: Option<CommitId>) {
        let count = self.commits.len();
        let parents: Vec<_> = (0..count as u32).map(|rank| self.parent(CommitIndex(rank))).collect();
        let own_claim = |(rank, (id, _)): (usize, &(CommitId, StoredCommit))| {
            (Some(*id) == tip || on_main.contains(id)).then_some((Some(*id) == tip, rank))
        };
        let mut claims: Vec<_> = self.commits.iter().enumerate().map(own_claim).collect();
        let mut heirs: Vec<Option<usize>> = vec![None; count];
        for rank in (0..count).rev() {
            if let (Some(parent), Some(_)) = (parents[rank].map(CommitIndex::get), claims[rank]) {
                claims[parent] = claims[parent].max(claims[rank]);
                heirs[parent] = heirs[parent].filter(|&heir| claims[heir] > claims[rank]).or(Some(rank));
            }
        }
        let is_root = |&rank: &usize| parents[rank].is_none() && claims[rank].is_some();
        for root in (0..count).filter(is_root).filter(|&root| self.commits[root].1.hash.is_some()) {
            std::iter::successors(Some(root), |&rank| heirs[rank])
                .for_each(|rank| self.places[rank] = Place::Main);
            self.roots.push(CommitIndex(root as u32));
        }
        for (rank, parent) in parents.into_iter().enumerate() {
            if self.places[rank] == Place::Unknown
                && parent.is_some_and(|it| self.places[it.get()] != Place::Unknown)
            {
                self.places[rank] = Place::Aside;
            }
        }
    }

    pub fn ranks(&self) -> impl Iterator<Item = CommitIndex> + use<> {
        (0..self.commits.len() as u32).map(CommitIndex)
    }

    pub fn rank(&self, id: CommitId) -> Option<CommitIndex> {
        self.ranks.get(&id).copied()
    }

    pub fn id(&self, rank: CommitIndex) -> CommitId {
        self.commits[rank.get()].0
    }

    pub fn commit(&self, rank: CommitIndex) -> &StoredCommit {
        &self.commits[rank.get()].1
    }

    pub fn parent(&self, rank: CommitIndex) -> Option<CommitIndex> {
        self.rank(self.commit(rank).parent?).filter(|&parent| parent < rank)
    }

    /// The commit, and its first parents as far as they are known.
    pub fn ancestors(&self, rank: CommitIndex) -> impl Iterator<Item = CommitIndex> {
        std::iter::successors(Some(rank), |&rank| self.parent(rank))
    }

    /// Whether the commit is known not to be on the main branch's first-parent line.
    pub fn is_aside(&self, rank: CommitIndex) -> bool {
        self.places[rank.get()] == Place::Aside
    }

    /// The commit of the main branch that this one branches off, or is, if the ancestry tells.
    pub fn fork_point(&self, rank: CommitIndex) -> Option<CommitIndex> {
        self.ancestors(rank).find(|rank| self.places[rank.get()] == Place::Main)
    }

    /// The oldest known commit of each stretch of the main branch but the first: its parent is missing.
    pub fn gaps(&self) -> impl Iterator<Item = &StoredCommit> {
        self.roots.iter().skip(1).map(|&rank| self.commit(rank))
    }

    /// The commits with these ascending ranks, for a history. Those on the main branch's last stretch
    /// have depths, which could not be compared across a gap.
    pub fn select(&self, ranks: &[CommitIndex]) -> Commits {
        let last_root = self.roots.last().copied();
        let mut depths = vec![None; self.commits.len()];
        for rank in self.ranks().filter(|it| self.places[it.get()] == Place::Main) {
            let after_parent =
                self.parent(rank).and_then(|parent| depths[parent.get()]).map(|depth| depth + 1);
            depths[rank.get()] = after_parent.or((Some(rank) == last_root).then_some(0));
        }
        let mut commits = Commits::default();
        for &rank in ranks {
            let StoredCommit { name, time, subject, .. } = self.commit(rank);
            let index = commits.push(name, *time);
            if subject.is_some() || depths[rank.get()].is_some() {
                *commits.details_mut(index) =
                    CommitDetails { subject: subject.clone(), depth: depths[rank.get()] };
            }
        }
        commits
    }

    /// The commits after one up to another, oldest first, if first parents lead from that one to this.
    pub fn between(&self, range: CommitRange) -> Option<Vec<CommitIndex>> {
        let ancestors = self.ancestors(range.first_bad);
        let mut between: Vec<_> = ancestors.take_while(|&rank| rank > range.last_good).collect();
        between.reverse();
        (self.parent(*between.first()?) == Some(range.last_good)).then_some(between)
    }
}

/// Kahn's topological sort, which takes the earliest commit whose parent has been taken.
fn ordered(mut commits: Vec<(CommitId, StoredCommit)>) -> Vec<(CommitId, StoredCommit)> {
    let build_number =
        |commit: &StoredCommit| commit.name.parse::<u64>().ok().filter(|_| commit.time.is_none());
    commits.sort_by_key(|(id, commit)| (commit.position, *id));
    // Build numbers ascend among the places that they arrived at.
    let places: Vec<usize> =
        (0..commits.len()).filter(|&place| build_number(&commits[place].1).is_some()).collect();
    let mut numbered: Vec<_> = places.iter().map(|&place| commits[place].clone()).collect();
    numbered.sort_by_key(|(_, commit)| build_number(commit));
    places.into_iter().zip(numbered).for_each(|(place, commit)| commits[place] = commit);
    let rows: HashMap<CommitId, usize> =
        commits.iter().enumerate().map(|(row, (id, _))| (*id, row)).collect();
    let parent_of = |row: usize| rows.get(&commits[row].1.parent?).copied();
    let mut children = vec![Vec::new(); commits.len()];
    (0..commits.len())
        .for_each(|row| parent_of(row).into_iter().for_each(|parent| children[parent].push(row)));

    let mut latest = None;
    let time_of = |(row, (_, commit)): (usize, &(CommitId, StoredCommit))| {
        // A commit is no later than its children, which mends one wrong clock and dates a parent
        // that a shallow clone could only name. One without any time follows those that came before.
        let of_children = children[row].iter().filter_map(|&child| commits[child].1.time).max();
        let time: Option<Timestamp> = commit.time.into_iter().chain(of_children).min().or(latest);
        latest = latest.max(time);
        time
    };
    let times: Vec<_> = commits.iter().enumerate().map(time_of).collect();

    let entry = |row: usize| Reverse((times[row], row));
    let mut ready: BinaryHeap<_> =
        (0..commits.len()).filter(|&row| parent_of(row).is_none()).map(entry).collect();
    // Only replaced or grafted history could make a cycle, whose commits then come last.
    let mut ranks = vec![usize::MAX; commits.len()];
    let mut taken = 0;
    while let Some(Reverse((_, row))) = ready.pop() {
        (ranks[row], taken) = (taken, taken + 1);
        ready.extend(children[row].iter().map(|&child| entry(child)));
    }
    commits.sort_by_cached_key(|(id, _)| ranks[rows[id]]);
    commits
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is `NAME`, then perhaps `<PARENT`, then perhaps `@TIME`, in the order of arrival.
    /// Names in upper case were measured as the main branch, and `TIP` is its tip. The answer has
    /// the commits aside in brackets.
    fn check(arrivals: &str, expected: &str) {
        let words: Vec<&str> = arrivals.split(' ').collect();
        let name_of = |word: &str| word.split(['<', '@']).next().unwrap().to_owned();
        let id_of =
            |name: &str| words.iter().position(|word| name_of(word) == name).map(|at| CommitId(at as i64));
        let commits = words.iter().zip(0..).map(|(word, position)| {
            let (rest, time) = word.split_once('@').unwrap_or((word, ""));
            let time = time.parse().ok().map(|second| Timestamp::from_second(second).unwrap());
            let parent = rest.split_once('<').and_then(|(_, parent)| id_of(parent));
            let (name, hash) = (name_of(word), Some(name_of(word)));
            (CommitId(position), StoredCommit { name, hash, parent, time, subject: None, position })
        });
        let commits: Vec<_> = commits.collect();
        let is_on_main = |name: &str| name.starts_with(char::is_uppercase);
        let on_main = commits.iter().filter(|(_, it)| is_on_main(&it.name)).map(|(id, _)| *id).collect();
        let lineage = Lineage::new(commits, &on_main, id_of("TIP"));
        let shown = (0..words.len() as u32).map(CommitIndex).map(|rank| match &lineage.commit(rank).name {
            name if lineage.is_aside(rank) => format!("({name})"),
            name => name.clone(),
        });
        assert_eq!(shown.collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn parents_outrank_times_and_times_outrank_arrival() {
        check("C<B@1 A@3 B<A@2", "A B C");
        check("C@3 A@1 B@2", "A B C");
        check("C A B", "C A B");
    }

    #[test]
    fn build_numbers_ascend_where_nothing_else_is_known() {
        check("10 9 100", "9 10 100");
        check("10 9 x 8", "8 9 x 10");
    }

    #[test]
    fn a_commit_without_a_time_follows_those_that_came_before() {
        check("B@20 A@10 X C@30", "A B X C");
    }

    #[test]
    fn the_stretches_of_shallow_clones_are_joined_by_time() {
        check("d E<d@50 a B<a@20 C<B@30", "a B C d E");
    }

    #[test]
    fn one_wrong_clock_does_not_move_its_stretch() {
        check("A@10 B<A@999 C<B@30 D@40", "A B C D");
    }

    #[test]
    fn a_force_push_sets_the_old_commits_aside() {
        check("A@1 B<A@2 C<B@3 D<A@4", "A (B) (C) D");
        check("A@1 B<A@5 TIP<A@2", "A TIP (B)");
    }

    #[test]
    fn a_pull_request_never_takes_the_line() {
        check("A@1 B<A@2 x<A@3 y<B@4", "A B (x) (y)");
    }

    #[test]
    fn a_cycle_loses_no_commit() {
        check("A<B@1 B<A@2 C@3", "C A B");
    }
}
