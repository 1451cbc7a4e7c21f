//! Lines a table up for a code block, since no platform draws one.

use unicode_width::UnicodeWidthStr;

/// A wider cell sticks out, rather than push every other row off a phone's screen.
const WIDEST_COLUMN: usize = 32;

/// The first row is the heading.
pub fn align(rows: &[Vec<String>]) -> String {
    let filled = |row: &[String]| row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    let rows: Vec<&[String]> = rows.iter().map(|row| &row[..filled(row)]).collect();
    let mut widths = vec![1; rows.iter().map(|row| row.len()).max().unwrap_or(0)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(*row) {
            *width = cell.width().clamp(*width, WIDEST_COLUMN);
        }
    }
    let line = |row: &[String]| {
        let padded = |(cell, width): (&String, &usize)| {
            format!("{cell}{}", " ".repeat(width.saturating_sub(cell.width())))
        };
        row.iter().zip(&widths).map(padded).collect::<Vec<_>>().join(" | ").trim_end().to_owned()
    };
    let rule: Vec<String> = widths.iter().map(|width| "-".repeat(*width)).collect();
    let mut lines: Vec<String> = rows.into_iter().map(line).collect();
    lines.insert(lines.len().min(1), line(&rule));
    lines.join("\n")
}
