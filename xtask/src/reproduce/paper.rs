//! The figures that Stammet et al. report. They are only ever shown beside ours.

/// The entry of one of the paper's tables, or nothing.
pub fn reported(table: usize, row: &str, column: &str) -> &'static str {
    let key = format!("{table},{row},{column},");
    include_str!("../../data/stammet.csv").lines().find_map(|line| line.strip_prefix(&key)).unwrap_or_default()
}
