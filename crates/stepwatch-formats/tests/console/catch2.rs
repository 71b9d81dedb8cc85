use crate::{CATCH2, CATCH2_XML, assert_cut_short, lines};

fn expected(means: [f64; 6]) -> Vec<String> {
    let names = [
        "Sorting/small/spin 10",
        "Sorting/small/a_very_long_name_without_any_break_in_it_at_all_really 2",
        "Sorting/small/lookup in std::unordered_map<std::string, std::vector<int>>/1000",
        "Sorting/large/spin 10",
        "Sorting/large/after",
        "Scenario: a test case whose name is so long that the console reporter has to wrap it over two lines/\
         a section whose name is so long that the console reporter has to wrap it over two lines/prints",
    ];
    let measured = names.iter().zip(means).map(|(name, mean)| format!("{name} | time | {mean} ns"));
    measured
        .chain(["Broken/throws | failed | no input", "Skipped | skipped | no GPU"].map(String::from))
        .collect()
}

#[test]
fn both_reporters_give_the_same_names() {
    let console = expected([27.8592, 43.702, 59.3792, 1409.49, 21.6908, 29.2491]);
    assert_eq!(lines(CATCH2), console);
    assert_eq!(
        lines(CATCH2.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>()),
        console
    );
    assert_eq!(lines(CATCH2_XML), expected([26.3514, 40.029, 54.0574, 1407.24, 21.3321, 28.4524]));
}

#[test]
fn without_analysis_the_row_holds_the_mean() {
    let log = "benchmark name                            samples    iterations          mean\n\
               -------------------------------------------------------------------------------\n\
               sort 100 200                                    20          2713      17.5 us \n\
               noisy                                           20             2 hello\n\
               \x20    1.5 s \n";
    assert_eq!(lines(log), ["sort 100 200 | time | 17500 ns", "noisy | time | 1500000000 ns"]);
}

#[test]
fn two_runs_are_two_processes() {
    assert_eq!(lines(CATCH2.repeat(2))[0], "Sorting/small/spin 10 | time | 27.8592; 27.8592 ns");
    assert_eq!(lines(CATCH2_XML.repeat(2))[0], "Sorting/small/spin 10 | time | 26.3514; 26.3514 ns");
}

#[test]
fn output_that_stops_in_a_result_is_an_error() {
    for end in ["any_break-", "186.14 us \n", "43.70", "prints                               hello\n"] {
        assert_cut_short(CATCH2, end);
    }
    for end in ["value=\"40.0", "</BenchmarkResults>\n"] {
        assert_cut_short(CATCH2_XML, end);
    }
}

#[test]
fn a_print_in_a_heading_is_not_part_of_it() {
    let heading = "\nSorting\n  small\n";
    assert!(CATCH2.contains(heading));
    for printed in ["\nSorting\ncache warmed\n  small\n", "\nWARN cold\nSorting\n  small\ncache warmed\n"] {
        assert_eq!(lines(CATCH2.replace(heading, printed)), lines(CATCH2));
    }
}
