//! Chooses where a long reply is cut.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::styled::Styled;

const NEAR: usize = 512;

/// Ranges that each `fit` and show something, in order. Each is found by looking at `most_bytes` of text
/// at most, so the time is linear.
pub fn cut(styled: &Styled, most_bytes: usize, fits: impl Fn(Range<usize>) -> bool) -> Vec<Range<usize>> {
    let text = styled.text().trim_end();
    let mut ranges = Vec::new();
    let mut end = 0;
    while end < text.len() {
        let start = next_start(styled, end);
        let range_to = |end: usize| start..start + text[start..end].trim_end().len();
        let fits_to = |end| fits(range_to(end));
        end = text.floor_char_boundary(start.saturating_add(most_bytes));
        if end < text.len() || !fits_to(end) {
            let least = text.ceil_char_boundary(start + 1);
            end = furthest(text, least, end, fits_to);
            // Shorter text can take more markup, as when it ends in a backtick, so the choice is checked.
            loop {
                end = start + boundary(&text[start..], end - start);
                if end == least || fits_to(end) {
                    break;
                }
                end = text.floor_char_boundary(end - 1);
            }
        }
        if text[start..end].chars().any(is_visible) {
            ranges.push(range_to(end));
        }
    }
    ranges
}

/// Skips white space, but for the indentation of a line of code.
fn next_start(styled: &Styled, from: usize) -> usize {
    let text = styled.text();
    let word = text.len() - text[from..].trim_start().len();
    match text[from..word].rfind('\n') {
        Some(newline) if styled.is_block(from + newline + 1) => from + newline + 1,
        _ => word,
    }
}

/// Bisects for the last end that fits. It looks near the start first, since dense formatting fills a message early.
fn furthest(text: &str, mut good: usize, mut bad: usize, fits: impl Fn(usize) -> bool) -> usize {
    let near = text.floor_char_boundary(good + NEAR);
    if near < bad && !fits(near) {
        bad = near;
    } else if fits(bad) {
        return bad;
    }
    loop {
        let middle = text.ceil_char_boundary(good.midpoint(bad).max(good + 1));
        if middle >= bad {
            return good;
        }
        *(if fits(middle) { &mut good } else { &mut bad }) = middle;
    }
}

/// The best place to cut within `room` bytes: a paragraph or line that leaves the message at least a third
/// full, else a word, else a grapheme, else (inside one monstrous grapheme) a character.
fn boundary(text: &str, room: usize) -> usize {
    let seen = &text[..text.ceil_char_boundary(room + 1)];
    let line = |gap| seen.rfind(gap).filter(|at| *at > room / 3);
    let starts = || seen.grapheme_indices(true).rev().filter(|(at, _)| *at > 0);
    line("\n\n")
        .or_else(|| line("\n"))
        .or_else(|| starts().find(|(_, grapheme)| grapheme.trim().is_empty()).map(|(at, _)| at))
        .or_else(|| starts().next().map(|(at, _)| at))
        .unwrap_or(room)
}

/// The platforms refuse a message of fillers and zero-width characters as empty.
fn is_visible(c: char) -> bool {
    !c.is_whitespace()
        && !c.is_control()
        && !matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{2800}' | '\u{3164}' | '\u{FEFF}')
}
