//! One name for each of Valgrind's counts, however a version of iai or Gungraun spells it.

use std::sync::LazyLock;

use foldhash::HashMap;
use stepwatch_model::{Better, Unit};

use crate::console::perf;
use crate::results::Metric;
use crate::results::metric::{ALLOCATED_BYTES, ALLOCATIONS};
use crate::text::{is_among, keyword};

/// The console's and the JSON's spellings as keywords, the metric, and its unit.
const KNOWN: [(&str, &str, &str); 28] = [
    ("instructions ir", "instructions", "instructions"),
    ("l1hits l1accesses", "l1_hits", "count"),
    ("l1datahits", "l1_data_hits", "count"),
    ("llhits l2hits l2accesses", "ll_hits", "count"),
    ("ramhits ramaccesses", "ram_hits", "count"),
    ("totalreadwrite totalrw", "total_read_write", "count"),
    ("estimatedcycles", "estimated_cycles", "cycles"),
    ("i1missrate", "i1_miss_rate", "%"),
    ("d1missrate", "d1_miss_rate", "%"),
    ("llimissrate", "lli_miss_rate", "%"),
    ("lldmissrate", "lld_miss_rate", "%"),
    ("llmissrate", "ll_miss_rate", "%"),
    ("l1hitrate", "l1_hit_rate", "%"),
    ("llhitrate", "ll_hit_rate", "%"),
    ("ramhitrate", "ram_hit_rate", "%"),
    ("totalbytes", ALLOCATED_BYTES, "B"),
    ("totalblocks", ALLOCATIONS, "allocs"),
    ("attgmaxbytes", "peak_allocated_bytes", "B"),
    ("attgmaxblocks", "peak_allocations", "allocs"),
    ("attendbytes", "unfreed_bytes", "B"),
    ("attendblocks", "unfreed_allocations", "allocs"),
    ("readsbytes", "read_bytes", "B"),
    ("writesbytes", "written_bytes", "B"),
    ("maximumbytes", "maximum_bytes", "B"),
    ("maximumblocks", "maximum_blocks", "allocs"),
    ("totallifetimes", "total_lifetimes", "instructions"),
    ("suppressederrors supperrors", "suppressed_errors", "count"),
    ("suppressedcontexts suppcontexts", "suppressed_contexts", "count"),
];

static BY_SPELLING: LazyLock<HashMap<&str, Metric>> = LazyLock::new(|| {
    let spelled = |&(spellings, name, unit): &(&'static str, _, _)| {
        spellings.split(' ').map(move |word| (word, count(name, unit)))
    };
    KNOWN.iter().flat_map(spelled).collect()
});

/// Whether a tool's metrics need its name before theirs. The tools that find errors all count `errors`,
/// and Cachegrind and perf count what Callgrind does, so only the first of those keeps the plain names.
pub(super) fn needs_prefix(tool: &str, follows_a_counter: bool) -> bool {
    is_among(tool, "memcheck helgrind drd") || is_counter(tool) && follows_a_counter
}

pub(super) fn is_counter(tool: &str) -> bool {
    is_among(tool, "callgrind cachegrind perf")
}

/// `unit` is given for perf's events only.
pub(super) fn metric(tool: &str, has_prefix: bool, label: &str, unit: &str) -> Metric {
    let mut metric = if tool.eq_ignore_ascii_case("perf") {
        perf::event_metric(label, unit)
    } else {
        let word = keyword(label);
        BY_SPELLING.get(word.as_str()).cloned().unwrap_or_else(|| count(&word, "count"))
    };
    if has_prefix {
        metric.name = format!("{}_{}", tool.to_ascii_lowercase(), metric.name).into();
    }
    metric
}

fn count(name: &str, unit: &str) -> Metric {
    let unit = if unit == "B" { Unit::Bytes } else { Unit::Other(unit.into()) };
    // Hits further from the processor are misses nearer to it, so only this share should grow.
    let better = if name == "l1_hit_rate" { Better::Higher } else { Better::Lower };
    Metric::in_base_unit(name, unit).better(better).exact()
}
