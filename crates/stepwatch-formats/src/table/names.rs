//! What people call their columns, and the keywords in their cells.
//!
//! Each list holds keywords, separated by spaces, the best first.

use stepwatch_model::Better;

use crate::text::{is_among, keyword};

pub(super) const BENCHMARK: &str = "benchmark benchmarkname benchmarks bench benchname name fullname testname test \
                                    testcase case scenario workload series function method command";
pub(super) const VALUE: &str = "value values val median mean average avg result measurement score";
/// Names for the value that also say that it is a time.
pub(super) const DURATION: &str = "time walltime realtime duration elapsed elapsedtime runtime executiontime";
/// Other things that are measured, and that may head a table's only column.
pub(super) const QUANTITY: &str = "latency throughput memory size instructions cycles allocations seconds";
pub(super) const COMMIT: &str = "commit commithash commitsha commitid gitcommit gitsha githash gitrev sha sha1 \
                                 shortsha revision rev changeset hash";
/// These identify a point only in a table that has neither commits nor times.
pub(super) const RELEASE: &str = "version release tag";
pub(super) const BUILD: &str = "build buildnumber buildid buildno";
pub(super) const TIME: &str = "time committime commitdate committimestamp committedat committerdate authordate \
                               timestamp datetime date ts unixtime day when createdat";
pub(super) const METRIC: &str = "metric metricname measure";
pub(super) const UNIT: &str = "unit units";
pub(super) const BETTER: &str = "better direction";
pub(super) const EXACT: &str = "exact";
pub(super) const BRANCH: &str = "branch branchname gitbranch";
pub(super) const RUN: &str = "run runid";
pub(super) const SUBJECT: &str = "subject commitsubject commitmessage message";

pub(super) const CONFIG: &str = "os platform system arch architecture target queue config configuration machine testbed \
                                 compiler toolchain runtime python jdk jvm framework browser engine backend device \
                                 profile mode buildtype features variant implementation impl env environment job \
                                 suite group project package dataset input param params parameters args";
pub(super) const NUMERIC_CONFIG: &str = "threads workers concurrency n size inputsize batchsize";
/// The machine fact `cpu`.
pub(super) const CPU: &str = "cpu cpumodel cpuname cputype processor";
pub(super) const FACT: &str = "kernel ram cores ncpu numcpu cpus cpucount host hostname runner osversion version \
                               release tag build buildnumber buildid buildno pr seed";
/// People, prose and the numbering of rows.
pub(super) const IGNORED: &str = "author authorname authoremail committer committername committeremail email user \
                                  username owner comment comments note notes remarks description url link id index \
                                  row unnamed0 sample iteration repetition rep trial";
/// Figures about a value, which are no series of their own.
pub(super) const STATISTIC: &str = "median mean average avg min max stddev stdev std sd stderr error variance mad range \
                                    iterations samples rounds";
/// Labels of the rows that a spreadsheet adds below its data.
pub(super) const SUMMARY: &str = "total totals grandtotal subtotal sum average avg mean median geomean min max stddev \
                                  stdev count summary";

/// Whether a column's keyword says what the column is for.
pub(super) fn has_role(word: &str) -> bool {
    let lists =
        [BENCHMARK, VALUE, DURATION, COMMIT, RELEASE, BUILD, TIME, METRIC, UNIT, BETTER, EXACT, BRANCH, RUN];
    lists.iter().any(|list| is_among(word, list))
}

/// A cell of the `better` column.
pub(super) fn direction(cell: &str) -> Option<Better> {
    let word = keyword(cell);
    let word = word.strip_suffix("isbetter").or_else(|| word.strip_suffix("better")).unwrap_or(&word);
    let lower = is_among(word, "lower low smaller less down min decrease").then_some(Better::Lower);
    lower
        .or(is_among(word, "higher high bigger larger greater more up max increase")
            .then_some(Better::Higher))
}

/// A cell of the `exact` column.
pub(super) fn truth(cell: &str) -> Option<bool> {
    let word = keyword(cell);
    let yes = is_among(&word, "true t yes y 1 exact").then_some(true);
    yes.or(is_among(&word, "false f no n 0").then_some(false))
}
