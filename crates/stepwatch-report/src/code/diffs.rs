//! A unified diff, laid out in two columns.

/// One row: the base's line and the diff's, each with its mark. A hunk's heading is on the left alone.
pub fn side_by_side(lines: &[String]) -> Vec<[&str; 2]> {
    let is_changed = |line: &String| line.starts_with(['-', '+']);
    let mut rows = Vec::new();
    for run in lines.chunk_by(|a, b| is_changed(a) && is_changed(b)) {
        match run[0].chars().next() {
            Some('-' | '+') => {
                let (removed, added) = run.split_at(run.iter().take_while(|it| it.starts_with('-')).count());
                let row = |at: usize| [removed, added].map(|side| side.get(at).map_or("", String::as_str));
                rows.extend((0..removed.len().max(added.len())).map(row));
            }
            Some('@') => rows.push([&run[0], ""]),
            _ => rows.push([&run[0], &run[0]]),
        }
    }
    rows
}
