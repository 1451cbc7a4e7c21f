//! Reads and writes iCalendar's lines, and keeps whatever it doesn't understand.

use std::fmt::{self, Write};

use crate::calendar::Why;

const DEEPEST: usize = 8;
const LONGEST_LINE: usize = 75;

#[derive(Debug, Clone, Default)]
pub struct Component {
    pub name: String,
    pub properties: Vec<Property>,
    pub children: Vec<Component>,
}

#[derive(Debug, Clone)]
pub struct Property {
    pub name: String,
    /// Each as written, such as `TZID=Asia/Seoul`.
    pub parameters: Vec<String>,
    pub value: String,
}

impl Property {
    pub fn new(name: &str, value: impl Into<String>) -> Self {
        Self { name: name.to_owned(), parameters: Vec::new(), value: value.into() }
    }

    pub fn of_text(name: &str, text: &str) -> Self {
        let text = text.replace('\\', "\\\\").replace(';', "\\;").replace(',', "\\,").replace('\n', "\\n");
        Self::new(name, text.replace(char::is_control, " "))
    }

    fn parse(line: &str) -> Option<Self> {
        let (head, value) = line.split_once(unquoted(':'))?;
        let mut parts = head.split(unquoted(';'));
        let name = parts.next()?.trim().to_ascii_uppercase();
        Some(Self { name, parameters: parts.map(str::to_owned).collect(), value: value.to_owned() })
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let mut pairs = self.parameters.iter().filter_map(|parameter| parameter.split_once('='));
        pairs.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim_matches('"'))
    }

    fn text(&self) -> String {
        let (mut text, mut letters) = (String::new(), self.value.trim().chars());
        while let Some(letter) = letters.next() {
            text.push(match (letter == '\\').then(|| letters.next()).flatten() {
                Some('n' | 'N') => '\n',
                escaped => escaped.unwrap_or(letter),
            });
        }
        text
    }
}

fn unquoted(wanted: char) -> impl FnMut(char) -> bool {
    let mut quoted = false;
    move |letter| {
        quoted ^= letter == '"';
        letter == wanted && !quoted
    }
}

impl Component {
    /// Every calendar in the file, as one. A file that stops short is refused, or it would read as free time.
    pub fn parse(bytes: &[u8]) -> Result<Self, Why> {
        let (mut open, mut whole) = (Vec::<Self>::new(), None::<Self>);
        for property in unfold(bytes).trim_start_matches('\u{feff}').lines().filter_map(Property::parse) {
            let name = || property.value.trim().to_ascii_uppercase();
            match (property.name.as_str(), open.last_mut()) {
                ("BEGIN", None) if name() != "VCALENDAR" => {}
                ("BEGIN", _) => open.push(Self { name: name(), ..Self::default() }),
                ("END", Some(current)) if current.name != name() => {}
                ("END", _) => match (open.pop(), open.last_mut(), &mut whole) {
                    (done, Some(parent), _) => parent.children.extend(done),
                    (done, None, Some(first)) => first.children.extend(done.unwrap_or_default().children),
                    (done, None, None) => whole = done,
                },
                (_, Some(current)) => current.properties.push(property),
                (_, None) => {}
            }
            if open.len() > DEEPEST {
                break;
            }
        }
        whole
            .filter(|_| open.is_empty())
            .ok_or_else(|| Why::unreadable("not a whole iCalendar file in UTF-8"))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Property> {
        self.properties.iter().filter(move |property| property.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(Property::text).filter(|text| !text.is_empty())
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|property| property.value.trim().eq_ignore_ascii_case(value))
    }

    /// Whether it is an edit to "this and all later ones".
    pub fn goes_on(&self) -> bool {
        self.get("RECURRENCE-ID").is_some_and(|id| id.parameter("RANGE").is_some())
    }

    pub fn sequence(&self) -> u32 {
        self.text("SEQUENCE").and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    pub fn remove(&mut self, names: &[&str]) {
        self.properties.retain(|property| !names.contains(&property.name.as_str()));
    }

    pub fn set(&mut self, property: Property) {
        self.remove(&[&property.name]);
        self.properties.push(property);
    }
}

/// Works on bytes, since some programs fold a line in the middle of a character.
fn unfold(bytes: &[u8]) -> String {
    let mut joined = Vec::with_capacity(bytes.len());
    for line in bytes.split(|byte| *byte == b'\n') {
        match line.strip_suffix(b"\r").unwrap_or(line) {
            [b' ' | b'\t', more @ ..] => joined.extend(more),
            line => joined.extend(b"\n".iter().skip(usize::from(joined.is_empty())).chain(line)),
        }
    }
    String::from_utf8_lossy_owned(joined)
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BEGIN:{}\r\n", self.name)?;
        for Property { name, parameters, value } in &self.properties {
            let parameters: String = parameters.iter().map(|parameter| format!(";{parameter}")).collect();
            let mut width = 0;
            for letter in format!("{name}{parameters}:{value}").chars() {
                width += letter.len_utf8();
                if width > LONGEST_LINE {
                    f.write_str("\r\n ")?;
                    width = 1 + letter.len_utf8();
                }
                f.write_char(letter)?;
            }
            f.write_str("\r\n")?;
        }
        self.children.iter().try_for_each(|child| child.fmt(f))?;
        write!(f, "END:{}\r\n", self.name)
    }
}
