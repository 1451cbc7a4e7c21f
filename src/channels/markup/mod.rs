//! Markdown, parsed once, then split and rendered for each platform.
//!
//! A reply is chat text rather than a document: it keeps its own line breaks, blank lines and list numbers,
//! and only what every platform can show counts as markup.

mod cut;
mod discord;
mod guard;
mod parse;
mod styled;
mod table;
mod telegram;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::chat::Chunk;
use styled::Styled;

/// Apple publishes no limit, and a longer bubble is hard to read.
const IMESSAGE_UNITS: usize = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Discord,
    /// The Bot API's HTML subset.
    Telegram,
    /// No markup.
    IMessage,
    /// For a terminal: no markup and no limit.
    Plain,
}

/// Cuts `markdown` into messages that each fit and stand alone. Text with nothing to see gives none.
pub fn split(markdown: &str, dialect: Dialect) -> Vec<Chunk> {
    let styled = parse::parse(markdown);
    let fits = |range| dialect.fits(&dialect.render(&styled, range));
    cut::cut(&styled, dialect.most_bytes(), fits)
        .into_iter()
        .map(|range| dialect.render(&styled, range))
        .collect()
}

/// The words alone.
pub fn plain(markdown: &str) -> String {
    split(markdown, Dialect::Plain).into_iter().map(|chunk| chunk.plain).collect()
}

/// For a terminal or a log, where only its backticks show where a command ends.
pub fn printed(markdown: &str) -> String {
    split(markdown, Dialect::Plain).into_iter().map(|chunk| chunk.markup).collect()
}

/// Other people's words, such as an event's title, must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}")
}

/// Escaped HTML in one piece, for a page. Only a web address becomes a link.
pub fn html(markdown: &str) -> String {
    let styled = parse::parse(markdown);
    telegram::render(&styled, 0..styled.text().len())
}

impl Dialect {
    fn render(self, styled: &Styled, range: Range<usize>) -> Chunk {
        let plain = styled.plain(range.clone(), "");
        let markup = match self {
            Self::Discord => discord::render(styled, range),
            Self::Telegram => telegram::render(styled, range),
            Self::IMessage => plain.clone(),
            Self::Plain => printable(&styled.plain(range, "`")),
        };
        Chunk { markup, plain }
    }

    /// The plain form must fit as well. It holds every visible character, so it also measures Telegram's
    /// limit, which applies after parsing.
    fn fits(self, Chunk { markup, plain }: &Chunk) -> bool {
        let units = |text: &str| text.encode_utf16().count();
        match self {
            Self::Discord => units(markup).max(units(plain)) <= discord::MOST_UNITS,
            Self::Telegram => units(plain) <= telegram::MOST_UNITS && telegram::fits(markup),
            Self::IMessage => units(plain) <= IMESSAGE_UNITS,
            Self::Plain => true,
        }
    }

    /// No more text than this can fit, since a UTF-16 unit takes at most three bytes.
    fn most_bytes(self) -> usize {
        match self {
            Self::Discord => 3 * discord::MOST_UNITS,
            Self::Telegram => 3 * telegram::MOST_UNITS,
            Self::IMessage => 3 * IMESSAGE_UNITS,
            Self::Plain => usize::MAX,
        }
    }
}
