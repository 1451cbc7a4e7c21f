//! Renders the HTML subset that Telegram accepts.

use std::ops::Range;

use html_escape::{encode_double_quoted_attribute, encode_text};

use super::styled::{Mark, Step, Styled};

pub const MOST_UNITS: usize = 4096;
const MOST_MARKUP_BYTES: usize = 32_768;
/// Telegram drops further entities without a word, and a link's address with them.
const MOST_ENTITIES: usize = 100;

pub fn fits(html: &str) -> bool {
    html.len() <= MOST_MARKUP_BYTES && html.matches("</").count() <= MOST_ENTITIES
}

pub fn render(styled: &Styled, range: Range<usize>) -> String {
    let mut out = String::new();
    for step in styled.steps(range) {
        match step {
            Step::Text(range) => out.push_str(&encode_text(&styled.text()[range])),
            Step::Open(Mark::Link(url)) => {
                out.extend(["<a href=\"", &encode_double_quoted_attribute(url), "\">"])
            }
            Step::Open(Mark::Block(language)) if !language.is_empty() => {
                out.extend(["<pre><code class=\"language-", language, "\">"]);
            }
            Step::Close(Mark::Block(language)) if !language.is_empty() => out.push_str("</code></pre>"),
            Step::Open(mark) => out.extend(["<", tag(mark), ">"]),
            Step::Close(mark) => out.extend(["</", tag(mark), ">"]),
        }
    }
    out
}

fn tag(mark: &Mark) -> &'static str {
    match mark {
        Mark::Quote => "blockquote",
        Mark::Link(_) => "a",
        Mark::Bold => "b",
        Mark::Italic => "i",
        Mark::Strike => "s",
        Mark::Code => "code",
        Mark::Block(_) => "pre",
    }
}
