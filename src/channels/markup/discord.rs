//! Renders Discord's own Markdown, escaping text only where Discord would read it as markup.

use std::ops::Range;

use super::styled::{Mark, Step, Styled};

pub const MOST_UNITS: usize = 2000;

pub fn render(styled: &Styled, range: Range<usize>) -> String {
    let steps = styled.steps(range.clone());
    let message =
        Message::new(&styled.text()[range.clone()], steps.iter().any(|s| matches!(s, Step::Open(_))));
    let mut out = String::new();
    let mut open: Vec<&Mark> = Vec::new();
    let mut closed_star = false;
    for step in steps {
        let after_star = closed_star;
        closed_star = matches!(step, Step::Close(Mark::Bold | Mark::Italic));
        match step {
            Step::Open(mark) => {
                // A zero-width space keeps a closing star and an opening one from reading as a pair.
                if after_star && matches!(mark, Mark::Bold | Mark::Italic) {
                    out.push('\u{200B}');
                }
                out.push_str(match mark {
                    Mark::Quote => "> ",
                    Mark::Link(_) => "[",
                    _ => delimiter(mark),
                });
                open.push(mark);
            }
            Step::Close(mark) => {
                match mark {
                    Mark::Link(url) => out.extend(["](", &url.replace('(', "%28").replace(')', "%29"), ")"]),
                    _ => out.push_str(delimiter(mark)),
                }
                open.pop();
            }
            Step::Text(words) => {
                let text = &styled.text()[words.clone()];
                let written = match open.last() {
                    Some(Mark::Block(language)) => {
                        format!("```{language}\n{}\n```", part_backticks(text, "```"))
                    }
                    Some(Mark::Code) => code_span(text),
                    _ => message.escape(words.start - range.start..words.end - range.start, &open),
                };
                let quoted = open.first() == Some(&&Mark::Quote);
                out.push_str(&if quoted { written.replace('\n', "\n> ") } else { written });
            }
        }
    }
    out
}

fn delimiter(mark: &Mark) -> &'static str {
    match mark {
        Mark::Bold => "**",
        Mark::Italic => "*",
        Mark::Strike => "~~",
        Mark::Quote | Mark::Link(_) | Mark::Code | Mark::Block(_) => "",
    }
}

fn code_span(code: &str) -> String {
    if !code.contains('`') {
        return format!("`{code}`");
    }
    let pad = |needed| if needed { " " } else { "" };
    format!("``{}{}{}``", pad(code.starts_with('`')), part_backticks(code, "``"), pad(code.ends_with('`')))
}

/// Code has no escapes, so backticks that would end it are parted by zero-width spaces.
fn part_backticks(code: &str, fence: &str) -> String {
    if !code.contains(fence) {
        return code.to_owned();
    }
    code.replace("``", "`\u{200B}`").replace("``", "`\u{200B}`")
}

/// The words of one message, and what is known about them as a whole.
struct Message<'a> {
    text: &'a str,
    formatted: bool,
    /// The delimiters that have a partner to pair with.
    paired: Vec<char>,
    /// Where the last `](` is. A `[` before it may start a masked link.
    last_link: Option<usize>,
}

impl<'a> Message<'a> {
    fn new(text: &'a str, formatted: bool) -> Self {
        let paired = ['*', '_', '`'].into_iter().filter(|c| text.matches(*c).nth(1).is_some()).collect();
        Self { text, formatted, paired, last_link: text.rfind("](") }
    }

    fn escape(&self, range: Range<usize>, open: &[&Mark]) -> String {
        let text = &self.text[range.clone()];
        let in_link = open.iter().any(|mark| matches!(mark, Mark::Link(_)));
        let mut out = String::new();
        // Discord takes a bare address whole, so a backslash in it would become part of it.
        let mut url_end = 0;
        for (at, c) in text.char_indices() {
            if at >= url_end {
                url_end = at + bare_url(&text[at..]);
            }
            let place = Place { before: &text[..at], after: &text[at + c.len_utf8()..] };
            if at >= url_end
                && c.is_ascii_punctuation()
                && (self.is_inline_markup(c, range.start + at, &place)
                    || starts_block(&self.text[..range.start + at], &self.text[range.start + at..])
                    || in_link && matches!(c, '[' | ']'))
            {
                out.push('\\');
            }
            out.push(c);
        }
        out
    }

    fn is_inline_markup(&self, c: char, at: usize, Place { before, after }: &Place<'_>) -> bool {
        let between = |test: fn(char) -> bool| before.ends_with(test) && after.starts_with(test);
        let touches_markup = self.formatted && (before.is_empty() || after.is_empty());
        match c {
            '\\' if after.is_empty() => self.formatted,
            '\\' => !after.starts_with(|c: char| c.is_ascii_alphanumeric() || c.is_whitespace()),
            '*' => self.formatted || self.paired.contains(&c) && !between(|c| c == ' '),
            // Discord's word boundaries know only ASCII.
            '_' => (touches_markup || self.paired.contains(&c)) && !between(|c| c.is_ascii_alphanumeric()),
            '`' => self.formatted || self.paired.contains(&c),
            '~' => touches_markup || before.ends_with(c) || after.starts_with(c),
            '|' => before.ends_with(c) || after.starts_with(c),
            '[' => self.formatted || self.last_link.is_some_and(|link| at < link),
            // Mentions, timestamps, custom emoji, commands and bracketed addresses.
            '<' => after.find(['<', '>', '\n']).is_some_and(|end| {
                after[end..].starts_with('>')
                    && !after.starts_with(' ')
                    && after[..end].contains(['@', '#', ':'])
            }),
            // An emoji by name, such as `:tada:`, but not a time of day.
            ':' => {
                let rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_+-".contains(c));
                let name = &after[..after.len() - rest.len()];
                rest.starts_with(':') && (name.len() > 2 || name.contains(|c: char| !c.is_ascii_digit()))
            }
            _ => false,
        }
    }
}

/// The text on either side of a character, as far as the nearest formatting.
struct Place<'a> {
    before: &'a str,
    after: &'a str,
}

/// Whether `rest` starts a heading, small print, a quote or a list, which Discord would indent and renumber.
fn starts_block(before: &str, rest: &str) -> bool {
    let starts_line =
        |before: &str| matches!(before.trim_end_matches(' ').chars().next_back(), None | Some('\n'));
    if rest.starts_with(". ") {
        let before_number = before.trim_end_matches(|c: char| c.is_ascii_digit());
        return before_number.len() < before.len() && starts_line(before_number);
    }
    ["# ", "## ", "### ", "-# ", "- ", "* ", "> ", ">>> "].iter().any(|mark| rest.starts_with(mark))
        && starts_line(before)
}

/// The length of the address that `text` starts with, or zero.
fn bare_url(text: &str) -> usize {
    let Some(rest) = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://")) else {
        return 0;
    };
    let length = rest.find(|c: char| c.is_whitespace() || c == '<').unwrap_or(rest.len());
    // Discord wants two characters at least.
    if rest[..length].chars().nth(1).is_some() { text.len() - rest.len() + length } else { 0 }
}
