//! Steers CommonMark where it would misread chat text, with a character that the parser takes for a letter.

/// A noncharacter, which Unicode sets aside for a program's own use. It is removed again after parsing.
const GUARD: char = '\u{FDD0}';

pub fn guard(markdown: &str) -> String {
    let markdown = markdown.replace("\r\n", "\n").replace('\r', "\n");
    let mut out = String::with_capacity(markdown.len());
    let mut rest = markdown.as_str();
    let mut in_url = false;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\\' if rest[1..].starts_with(['\\', '*', '~', '_', '<']) => 2,
            '*' | '~' => rest.len() - rest.trim_start_matches(first).len(),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        let (before, after) = (out.chars().next_back().unwrap_or(' '), rest.chars().next().unwrap_or(' '));
        let squeezed = !before.is_whitespace() && !after.is_whitespace();
        in_url = !first.is_whitespace() && (in_url || first == ':' && rest.starts_with("//"));
        let guarded = match token {
            // Between punctuation and a letter these could not close, and Korean puts particles there.
            "**" | "***" | "~~" => squeezed && before.is_alphanumeric() != after.is_alphanumeric(),
            // An HTML block would swallow the lines after it.
            "<" => before.is_whitespace() && !rest.starts_with("http"),
            // Part of the address, not emphasis.
            "_" => in_url && squeezed,
            _ => false,
        };
        // The parser takes quadratic time over a link's title that has many lines, and then drops them.
        let long_title = (before.is_whitespace() || before == '>') && opens_past_line(first, rest);
        out.extend((guarded || long_title).then_some(GUARD));
        out.push_str(token);
        out.extend(guarded.then_some(GUARD));
    }
    out
}

/// Whether `open` is a quote or a bracket that is still open at the next line break in `rest`.
fn opens_past_line(open: char, rest: &str) -> bool {
    let close = match open {
        '"' | '\'' => open,
        '(' => ')',
        _ => return false,
    };
    let mut escaped = false;
    let ends = |c: &char| {
        let ends = *c == '\n' || !escaped && [open, close].contains(c);
        escaped = !escaped && *c == '\\';
        ends
    };
    rest.chars().find(ends) == Some('\n')
}

pub fn unguard(text: &str) -> String {
    text.replace(GUARD, "")
}
