use stepwatch_lab::output::printed;

fn read(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("stdout");
    std::fs::write(&file, text).unwrap();
    match printed(&file) {
        Ok(None) => "none".into(),
        Ok(Some(results)) => {
            let each = results
                .measurements
                .iter()
                .map(|it| format!("{} {} {}", it.benchmark, it.metric, it.value()));
            each.collect::<Vec<_>>().join(";")
        }
        Err(_) => "broken".into(),
    }
}

#[test]
fn results_are_told_from_other_output_and_from_broken_results() {
    for (text, expected) in [
        ("", "none"),
        ("done in 3 s\n", "none"),
        ("\0\x01\x02\x03\0\0", "none"),
        ("time,name,size\n1,a,2\n", "none"),
        ("{\"answer\": 42}\n", "none"),
        ("=== STATS ===\nfiles: 3\n", "none"),
        ("test fib ... bench:       1,200 ns/iter (+/- 30)\n", "fib time 1200"),
        ("benchmark,value,unit\nparse,2,ms\n", "parse time 2000000"),
        ("benchmark,value\nparse,fast\n", "broken"),
        (
            "Running\r\n=== STATS ===\r\nsohAllocatedBytes: 64\r\nseconds_taken: 1,5\r\ncollection_counts: [9, 2]\r\n",
            " sohAllocatedBytes 64; seconds_taken 1500000000; collection_counts_0 9; collection_counts_1 2",
        ),
        ("=== STATS ===\nsohAllocatedBytes: 64\n", "broken"),
        ("=== STATS ===\nseconds_taken: soon\n", "broken"),
    ] {
        assert_eq!(read(text), expected, "{text:?}");
    }
}
