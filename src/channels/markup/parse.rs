//! Reads Markdown as chat text: whatever the parser does not turn into formatting is copied from the source.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};

use super::guard::{guard, unguard};
use super::styled::{Mark, Styled};
use super::table;

/// A longer address is spelled out, so that a link never fills a message with markup alone.
const LONGEST_HIDDEN_URL: usize = 600;

pub fn parse(markdown: &str) -> Styled {
    let source = guard(markdown);
    let mut reader = Reader { source: &source, ..Reader::default() };
    let mut open = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(&source, options).into_offset_iter() {
        match event {
            Event::Start(tag) => open.push(reader.start(tag, range)),
            Event::End(_) => reader.end(open.pop().unwrap_or(Open::AsWritten), range),
            Event::Text(text) => match open.last_mut() {
                Some(Open::Block { code, .. }) => code.push_str(&text),
                Some(Open::Indented) => {}
                _ => reader.replace(range, &text, false),
            },
            Event::Code(code) => reader.replace(range, &code, true),
            // Line breaks, rules and HTML stand as written.
            _ => {}
        }
    }
    reader.copy_to(source.len());
    reader.out
}

/// An element that has started, and what its end needs to know.
enum Open {
    AsWritten,
    /// Indentation is only indentation, because a person's own lines may have it.
    Indented,
    /// An index into [`INLINE`].
    Inline(usize),
    Link {
        url: String,
        label_start: usize,
    },
    Block {
        language: String,
        code: String,
    },
    Table,
    Row,
    Cell {
        start: usize,
    },
}

const INLINE: [Mark; 3] = [Mark::Bold, Mark::Italic, Mark::Strike];
const BOLD: usize = 0;
const ITALIC: usize = 1;
const STRIKE: usize = 2;

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    /// The source before this has been dealt with.
    cursor: usize,
    out: Styled,
    /// How deep we are in each of [`INLINE`].
    depths: [usize; 3],
    link_depth: usize,
    quoted: bool,
    table: Option<Vec<Vec<String>>>,
}

impl Reader<'_> {
    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) -> Open {
        let written = &self.source[range.clone()];
        match tag {
            Tag::Strong => self.start_inline(BOLD, range.start, 2),
            Tag::Emphasis => self.start_inline(ITALIC, range.start, 1),
            // One tilde is a range or a tone of voice.
            Tag::Strikethrough if written.starts_with("~~") => self.start_inline(STRIKE, range.start, 2),
            Tag::Heading { .. } => match written.split_once(' ') {
                Some((hashes, title)) if hashes.bytes().all(|byte| byte == b'#') && !hashes.is_empty() => {
                    self.start_inline(BOLD, range.start, written.len() - title.trim_start_matches(' ').len())
                }
                _ => Open::AsWritten,
            },
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }
                if link_type == LinkType::Inline || written.starts_with("<http") =>
            {
                self.skip(range.start, if written.starts_with('!') { 2 } else { 1 });
                self.link_depth += 1;
                Open::Link { url: unguard(&dest_url), label_start: self.out.text().len() }
            }
            Tag::Item => {
                let marker = written.trim_start();
                if ["- ", "* ", "+ "].iter().any(|bullet| marker.starts_with(bullet)) {
                    let at = range.end - marker.len();
                    self.replace(at..at + 1, "•", false);
                }
                Open::AsWritten
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => Open::Indented,
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.copy_to(range.start);
                let info = unguard(&info);
                let is_name = |c: char| c.is_ascii_alphanumeric() || "+-#._".contains(c);
                // Anything but a language after the fence is the first line of the code.
                if info.len() <= 24 && info.chars().all(is_name) {
                    Open::Block { language: info, code: String::new() }
                } else {
                    Open::Block { language: String::new(), code: info + "\n" }
                }
            }
            Tag::Table(_) => {
                self.copy_to(range.start);
                self.table = Some(Vec::new());
                Open::Table
            }
            Tag::TableHead | Tag::TableRow => {
                self.table.get_or_insert_default().push(Vec::new());
                Open::Row
            }
            Tag::TableCell => {
                self.cursor = self.cursor.max(range.start);
                Open::Cell { start: self.out.text().len() }
            }
            _ => Open::AsWritten,
        }
    }

    fn end(&mut self, open: Open, range: Range<usize>) {
        match open {
            Open::AsWritten | Open::Indented => return,
            Open::Inline(mark) => self.depths[mark] -= 1,
            Open::Link { url, label_start } => self.end_link(&url, label_start),
            Open::Block { language, code } => self.push_block(&language, &code),
            Open::Table => {
                let rows = self.table.take().unwrap_or_default();
                self.push_block("", &table::align(&rows));
            }
            Open::Cell { start } => {
                self.copy_to(range.start + self.source[range.clone()].trim_end().len());
                self.end_cell(start);
            }
            // The parser drops the cells that the heading has no column for.
            Open::Row => {
                let rest = self.source.get(self.cursor..range.end).unwrap_or_default();
                let start = self.out.text().len();
                self.push(rest.trim_matches(|c: char| c == '|' || c.is_whitespace()), false);
                self.end_cell(start);
            }
        }
        // A block's range may take in the line break after it, which is still to be copied.
        self.cursor = self.cursor.max(range.start + self.source[range].trim_end_matches('\n').len());
    }

    fn start_inline(&mut self, mark: usize, at: usize, delimiter: usize) -> Open {
        self.skip(at, delimiter);
        self.depths[mark] += 1;
        Open::Inline(mark)
    }

    fn end_link(&mut self, url: &str, label_start: usize) {
        self.link_depth -= 1;
        let label = self.out.text()[label_start..].trim();
        if label == url || url.is_empty() {
            return;
        }
        if label.is_empty() {
            return self.push(url, false);
        }
        // Discord won't hide one address behind another, and neither platform links to a local name.
        let hidden = self.link_depth == 0 && self.table.is_none() && !label.contains("://") && is_web(url);
        if !hidden {
            return self.push(&format!(" ({url})"), false);
        }
        let link = Mark::Link(url.into());
        for (text, mut marks) in self.out.take_from(label_start) {
            marks.retain(|mark| !mark.is_verbatim());
            marks.push(link.clone());
            marks.sort();
            self.out.push(&text, marks);
        }
    }

    fn end_cell(&mut self, start: usize) {
        let cell: String = self.out.take_from(start).into_iter().map(|(text, _)| text).collect();
        if let Some(row) = self.table.as_mut().and_then(|rows| rows.last_mut()) {
            row.push(cell.trim().to_owned());
        }
    }

    /// A block has its lines to itself.
    fn push_block(&mut self, language: &str, code: &str) {
        self.out.take_from(self.out.text().trim_end_matches([' ', '\t']).len());
        if !self.out.text().ends_with('\n') {
            self.out.push("\n", Vec::new());
        }
        self.out.push(unguard(code).trim_matches('\n'), vec![Mark::Block(language.into())]);
        self.quoted = false;
    }

    /// Telegram allows no other formatting over code.
    fn push(&mut self, text: &str, code: bool) {
        let mut marks = Vec::from_iter(self.quoted.then_some(Mark::Quote));
        if code {
            marks.push(Mark::Code);
        } else {
            marks.extend(INLINE.into_iter().zip(self.depths).filter(|(_, depth)| *depth > 0).map(|(m, _)| m));
        }
        self.out.push(&unguard(text), marks);
    }

    fn replace(&mut self, range: Range<usize>, text: &str, code: bool) {
        self.skip(range.start, range.len());
        self.push(text, code);
    }

    fn skip(&mut self, at: usize, length: usize) {
        self.copy_to(at);
        self.cursor = self.cursor.max(at + length);
    }

    /// Copies the source up to `end`, less its escapes and quote marks. Only a line with its own mark is quoted.
    fn copy_to(&mut self, end: usize) {
        let source = self.source;
        while let Some(first) = source.get(self.cursor..end).and_then(|gap| gap.chars().next()) {
            let (done, rest) = source.split_at(self.cursor);
            if (done.is_empty() || done.ends_with('\n'))
                && let Some(length) = quote_mark(rest)
            {
                self.quoted = true;
                self.cursor += length;
                continue;
            }
            let escape = first == '\\' && rest[1..].starts_with(|c: char| c.is_ascii_punctuation());
            let start = self.cursor + usize::from(escape);
            self.cursor = (start + first.len_utf8()).min(end);
            if first == '\n' {
                self.quoted &= quote_mark(&rest[1..]).is_some();
            }
            self.push(&source[start..self.cursor], false);
        }
    }
}

/// The length of the `> ` that a line starts with. Without the space, as in `>5`, it is text.
fn quote_mark(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches(' ');
    let indent = line.len() - rest.len();
    match rest.as_bytes() {
        _ if indent > 3 => None,
        [b'>', b' ', ..] => Some(indent + 2),
        [b'>', b'\n', ..] => Some(indent + 1),
        _ => None,
    }
}

fn is_web(url: &str) -> bool {
    url.len() <= LONGEST_HIDDEN_URL
        && !url.contains(char::is_whitespace)
        && (url.starts_with("https://") || url.starts_with("http://"))
        && url::Url::parse(url).is_ok_and(|url| url.host_str().is_some_and(|host| host.contains('.')))
}
