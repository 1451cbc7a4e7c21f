//! Reads a TOML file that a person wrote, and points at the line and key of anything wrong in it.

use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

const MOST_MEBIBYTES: u64 = 1;

/// Never quotes the line, which may hold a token.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Mistake {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub key: Option<String>,
    pub problem: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        if let Some(key) = &self.key {
            write!(f, ", `{key}`")?;
        }
        write!(f, ": {}", self.problem)
    }
}

#[derive(Clone, Default)]
pub struct Source {
    file: PathBuf,
    text: String,
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.fmt(f)
    }
}

impl Source {
    /// A file that isn't there reads as an empty one. A link that leads nowhere doesn't, or an agent would lose its limits.
    pub fn read(file: &Path) -> Result<Self, Mistake> {
        Self::read_up_to(file, MOST_MEBIBYTES)
    }

    pub fn read_up_to(file: &Path, mebibytes: u64) -> Result<Self, Mistake> {
        let (mut text, largest) = (String::new(), mebibytes << 20);
        let read =
            std::fs::File::open(file).and_then(|open| open.take(largest + 1).read_to_string(&mut text));
        let problem = match read {
            Ok(size) if size as u64 > largest => {
                format!("it is larger than {mebibytes} MiB. Is it the right file?")
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                "it isn't UTF-8. Save it as UTF-8".to_owned()
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => format!("can't read it: {error}"),
            Err(_) if file.is_symlink() => "it is a link to a file that isn't there".to_owned(),
            _ => return Ok(Self { file: file.to_owned(), text }),
        };
        Err(Mistake { file: file.to_owned(), line: None, key: None, problem })
    }

    /// Text that the binary embeds in place of `file`.
    pub fn of(file: &Path, text: &str) -> Self {
        Self { file: file.to_owned(), text: text.to_owned() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn parse_toml<T: DeserializeOwned>(&self) -> Result<T, Mistake> {
        toml::from_str(&self.text).map_err(|error: toml::de::Error| {
            let line = error.span().map(|span| self.line_at(span.start));
            // Of the keys that begin by this line, the last is the one being read.
            let lines = || self.text.split_inclusive('\n').take(line.unwrap_or(0));
            let end: usize = lines().map(str::len).sum();
            let key = self.keys().into_iter().filter(|(_, span)| span.start < end);
            let key = key.max_by_key(|(_, span)| span.start).map(|(key, _)| key);
            let is_syntax = DeTable::parse(&self.text).is_err();
            let written = lines().last().unwrap_or_default();
            let pasted = pasted_sign(written).filter(|_| is_syntax);
            self.mistake(line, key, pasted.map_or_else(|| explain(error.message(), written), str::to_owned))
        })
    }

    /// A mistake in the value of a dotted key, found after parsing.
    pub fn mistake_at(&self, key: &str, problem: impl ToString) -> Mistake {
        let line =
            self.keys().iter().find(|(found, _)| found == key).map(|(_, span)| self.line_at(span.start));
        self.mistake(line, Some(key.to_owned()), problem.to_string())
    }

    pub fn mistake(&self, line: Option<usize>, key: Option<String>, problem: String) -> Mistake {
        Mistake { file: self.file.clone(), line, key, problem }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
    }

    fn keys(&self) -> Vec<(String, Range<usize>)> {
        fn collect(table: &DeTable<'_>, prefix: &str, keys: &mut Vec<(String, Range<usize>)>) {
            for (key, value) in table {
                let dotted = format!("{prefix}{}", key.get_ref());
                if let DeValue::Table(inner) = value.get_ref() {
                    collect(inner, &format!("{dotted}."), keys);
                }
                keys.push((dotted, key.span()));
            }
        }
        let mut keys = Vec::new();
        collect(DeTable::parse_recoverable(&self.text).0.get_ref(), "", &mut keys);
        keys
    }
}

/// What a word processor or a web page leaves in a line, where it looks right and isn't.
pub fn pasted_sign(line: &str) -> Option<&'static str> {
    line.chars().find_map(|sign| match sign {
        '“' | '”' | '‘' => {
            Some("it has a curly quote. Type plain \"quotes\", with smart quotes switched off")
        }
        '\u{a0}' => Some("it has a no-break space, as pasted text may. Type its spaces again"),
        _ => None,
    })
}

/// Turns serde's and TOML's wording about a line into a likely fix.
fn explain(message: &str, line: &str) -> String {
    let is_choice = message.starts_with("unknown variant");
    if is_choice || message.starts_with("unknown field") {
        let mut names = message.split('`').skip(1).step_by(2);
        let unknown = names.next().unwrap_or_default();
        let known: Vec<&str> = names.collect();
        return match nearest(unknown, known.iter().copied()) {
            Some(name) if is_choice => format!("there is no such choice. Did you mean \"{name}\"?"),
            None if is_choice => format!("this should be one of: {}", known.join(", ")),
            Some(name) => format!("there is no such key. Did you mean `{name}`?"),
            None => format!("there is no such key here. Remove it, or use one of: {}", known.join(", ")),
        };
    }
    if message.starts_with("duplicate key") {
        return "it is given twice. Remove one, or join the two".to_owned();
    }
    // What was found is left out, since it may be a token.
    let (found, wanted) = message.rsplit_once(", expected ").unwrap_or_default();
    let (is_wrong_type, line) = (found.starts_with("invalid type"), line.trim_start());
    let fix = match wanted {
        _ if is_wrong_type && line.starts_with("[[") => "this heading takes [single] brackets",
        "a sequence" if line.starts_with('[') => "this heading takes [[double]] brackets",
        "a sequence" => "this should be a list, in [brackets]",
        "a string" | "path string" => "this should be text, in \"quotes\"",
        "a boolean" => "this should be true or false, with no quotes",
        "a map" => "this should be keys with values, such as { NAME = \"value\" }",
        "f64" => "this should be a number, with no quotes",
        "u16" | "u32" | "a nonzero u32" if is_wrong_type => "this should be a whole number, with no quotes",
        "u16" => "this should be from 0 to 65535",
        "u32" => "this should be 0 or more",
        "a nonzero u32" => "this should be 1 or more",
        _ if wanted.starts_with("struct") => "this should be a [section] with keys under it",
        _ if is_wrong_type => return format!("this should be {wanted}"),
        _ if message.contains("must be quoted") || message.starts_with("invalid") => {
            "this value can't be read. Text goes in plain \"quotes\""
        }
        _ => message,
    };
    fix.to_owned()
}

/// The known name that a mistyped one most likely stands for.
pub fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = known.map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
