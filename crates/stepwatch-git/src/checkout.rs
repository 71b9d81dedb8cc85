//! What is checked out, and where a commit lies among the branches. A question that git cannot answer,
//! as in a repository without commits, has no answer rather than an error.

use crate::Repository;

impl Repository {
    /// The hash of the commit that a person means by `HEAD~2`, a branch or a tag.
    pub fn hash_of(&self, revision: &str) -> Option<String> {
        // On standard input the text cannot be taken for an option.
        let query = format!("{}^{{commit}}\n", revision.lines().next().filter(|line| *line == revision)?);
        let answer = self.run(&["cat-file", "--batch-check=%(objectname)"], &query).ok()?;
        Some(answer.trim().to_owned()).filter(|hash| crate::looks_like_hash(hash))
    }

    pub fn has_file(&self, revision: &str, path: &str) -> bool {
        let kind = self.run(&["cat-file", "--batch-check=%(objecttype)"], &format!("{revision}:{path}\n"));
        kind.is_ok_and(|kind| kind.trim() == "blob")
    }

    pub fn current_branch(&self) -> Option<String> {
        self.line(&["symbolic-ref", "--quiet", "HEAD"])?.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// The branch that the remote `origin` gives a new clone.
    pub fn default_branch(&self) -> Option<String> {
        let target = self.line(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])?;
        target.strip_prefix("refs/remotes/origin/").map(str::to_owned)
    }

    /// Where the first of these branches that exists points: at `origin`, then here.
    pub fn tips_of(&self, branches: &[&str]) -> Vec<String> {
        let references = self.references().unwrap_or_default();
        let tips = branches.iter().map(|branch| crate::line::branch_tips(&references, &[branch]));
        tips.into_iter().find(|tips| !tips.is_empty()).into_iter().flatten().map(str::to_owned).collect()
    }

    /// Whether following first parents from `tip` leads to `commit`. Both are hashes.
    pub fn is_on_line(&self, tip: &str, commit: &str) -> bool {
        let oldest_after = || {
            let listing =
                self.run(&["rev-list", "--first-parent", "--parents", tip, &format!("^{commit}"), "--"], "");
            listing.ok()?.lines().last()?.split(' ').nth(1).map(str::to_owned)
        };
        tip == commit || oldest_after().as_deref() == Some(commit)
    }

    /// The branches, here or at `origin`, that hold the commit with this hash.
    pub fn branches_with(&self, commit: &str) -> Vec<String> {
        let arguments = [
            "for-each-ref",
            "--format=%(refname)",
            "--contains",
            commit,
            "refs/heads",
            "refs/remotes/origin",
        ];
        let listing = self.run(&arguments, "").unwrap_or_default();
        let names = listing.lines().filter_map(|name| {
            name.strip_prefix("refs/heads/").or_else(|| name.strip_prefix("refs/remotes/origin/"))
        });
        names.filter(|&name| name != "HEAD").map(str::to_owned).collect()
    }

    /// Whether tracked files differ from `HEAD`.
    pub fn has_edits(&self) -> bool {
        self.line(&["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]).is_some()
    }

    /// Whether both are the same clone, perhaps through different folders or worktrees.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.home().ok() == other.home().ok()
    }

    /// The newest commit that both of two hashes descend from.
    pub fn merge_base(&self, a: &str, b: &str) -> Option<String> {
        self.line(&["merge-base", a, b])
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        self.run(arguments, "").ok()?.lines().next().map(str::to_owned)
    }
}
