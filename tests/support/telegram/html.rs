//! Reads Telegram's HTML subset, and is as strict as Telegram or stricter.

const TAGS: &str = "b strong i em u ins s strike del a code pre blockquote tg-spoiler tg-emoji tg-time";
const MOST_ENTITIES: usize = 100;

/// The text that a reader sees.
pub fn read(html: &str) -> Result<String, String> {
    let mut pieces = html.split('<');
    let mut seen = decode(pieces.next().unwrap_or_default());
    let (mut open, mut entities) = (Vec::new(), 0);
    for piece in pieces {
        let (tag, after) = piece.split_once('>').ok_or("unclosed start tag")?;
        if let Some(name) = tag.strip_prefix('/') {
            if open.pop() != Some(name) {
                return Err(format!("unmatched end tag {name}"));
            }
        } else {
            let name = tag.split(' ').next().unwrap_or_default();
            if !TAGS.split(' ').any(|known| known == name) && tag != "span class=\"tg-spoiler\"" {
                return Err(format!("unsupported start tag {name}"));
            }
            entities += usize::from(open.last() != Some(&"pre"));
            open.push(name);
        }
        seen += &decode(after);
    }
    match open.last() {
        Some(name) => Err(format!("no end tag for {name}")),
        None if entities > MOST_ENTITIES => {
            Err(format!("{entities} entities, of which some would be dropped"))
        }
        None => Ok(seen),
    }
}

/// Telegram knows four names and the numeric forms. Anything else stays as it is.
fn decode(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(';').and_then(|(name, after)| Some((character(name)?, after))) {
            Some((c, after)) => out.extend([c].into_iter().chain(after.chars())),
            None => out.extend(["&", piece]),
        }
    }
    out
}

fn character(name: &str) -> Option<char> {
    match name {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        }),
    }
}
