//! Changes a route in the registry's text, so that the owner's comments and layout stay. Each function gives
//! None for a layout that it can't follow.

use std::ops::Range;
use std::path::Path;

use serde_saphyr::Location;

use super::file::{List, Written, WrittenRoute, Yaml, items};

/// Adds a route after the last one. An empty list is left out.
pub fn append(
    text: &str,
    file: &Path,
    words: [(&str, &str); 2],
    lists: &[(&str, &[String])],
) -> Option<String> {
    let mut draft = Draft::new(text, file);
    let mut keys = words.map(|(key, word)| format!("{key}: {}", scalar(word))).to_vec();
    let lists = lists.iter().filter(|(_, list)| !list.is_empty());
    keys.extend(lists.map(|(key, list)| format!("{key}: {}", flow(list))));

    let routes = draft.read()?.routes.map(|routes| routes.value).unwrap_or_default();
    if !draft.text.is_empty() && !draft.text.ends_with('\n') {
        draft.put(draft.text.len()..draft.text.len(), "\n");
    }
    let Some(last) = routes.last() else {
        let key = draft.lines().find(|(_, line)| line.starts_with("routes:")).map(|(start, _)| start);
        let at = key.map_or(draft.text.len(), |key| draft.clear_value(key + "routes:".len()));
        let heading = if key.is_none() { "routes:\n" } else { "" };
        draft.put(at..at, &format!("{heading}  - {}\n", keys.join("\n    ")));
        return Some(draft.finish());
    };
    let start = draft.span(last.referenced)?.start;
    let dash = draft
        .lines()
        .take_while(|(at, _)| *at <= start)
        .filter(|(_, line)| line.trim_start().starts_with('-'))
        .last()?;
    let indent = " ".repeat(dash.1.len() - dash.1.trim_start().len());
    // The list ends at the next top-level key. Comments in the margin above that key are the key's.
    let is_top_level = |line: &str| !line.starts_with([' ', '#', '-', '\r', '\n']);
    let list = draft.lines().skip_while(|(at, _)| *at < dash.0).take_while(|(_, line)| !is_top_level(line));
    let (at, line) = list.filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#')).last()?;
    let end = at + line.len();
    draft.put(end..end, &format!("{indent}- {}\n", keys.join(&format!("\n{indent}  "))));
    Some(draft.finish())
}

/// Makes these the commands and sub-agents of the route at this position. Those that stay keep their places.
pub fn update(text: &str, file: &Path, id: usize, commands: &[String], agents: &[String]) -> Option<String> {
    let mut draft = Draft::new(text, file);
    draft.set_list(id, "subagents", |route| &route.subagents, agents)?;
    draft.set_list(id, "commands", |route| &route.commands, commands)?;
    Some(draft.finish())
}

struct Draft<'a> {
    mark: &'a str,
    text: String,
    file: &'a Path,
}

impl<'a> Draft<'a> {
    fn new(whole: &'a str, file: &'a Path) -> Self {
        let text = Yaml::new(whole, file).text;
        Self { mark: whole.strip_suffix(text).unwrap_or_default(), text: text.to_owned(), file }
    }

    fn finish(self) -> String {
        format!("{}{}", self.mark, self.text)
    }

    fn read(&self) -> Option<Written> {
        Yaml::new(&self.text, self.file).read().ok()
    }

    fn set_list(
        &mut self,
        id: usize,
        key: &str,
        list: fn(&WrittenRoute) -> &List,
        wanted: &[String],
    ) -> Option<()> {
        let route = self.read()?.routes?.value.into_iter().nth(id)?;
        let had: Vec<_> = items(list(&route.value)).collect();
        let is = |item: &str, name: &String| item.trim().trim_start_matches('/') == name;
        let new: Vec<String> =
            wanted.iter().filter(|name| !had.iter().any(|it| is(&it.value, name))).cloned().collect();
        let start = self.span(route.referenced)?.start;
        let Some(last) = had.last() else {
            let project = self.span(route.value.project.as_ref()?.referenced)?;
            return if new.is_empty() { Some(()) } else { self.add_key(start, project, key, &flow(&new)) };
        };
        // From the end backwards, so that each place is still where the parser saw it.
        let last = self.span(last.referenced)?;
        let lead = self.text.get(self.line_start(last.start)..last.start)?.to_owned();
        let is_block = lead.trim() == "-";
        let at = if is_block { self.line_end(last.end) } else { last.end };
        let entry = |name: &String| {
            if is_block { format!("\n{lead}{}", scalar(name)) } else { format!(", {}", scalar(name)) }
        };
        self.put(at..at, &new.iter().map(entry).collect::<String>());
        for gone in had.iter().rev().filter(|it| !wanted.iter().any(|name| is(&it.value, name))) {
            self.remove_item(self.span(gone.referenced)?, is_block)?;
        }
        Some(())
    }

    /// Fills in a key that is there and empty, or puts it under `project`.
    fn add_key(&mut self, route: usize, project: Range<usize>, key: &str, value: &str) -> Option<()> {
        if self.text.get(route..)?.starts_with('{') {
            self.put(project.end..project.end, &format!(", {key}: {value}"));
            return Some(());
        }
        let indent = " ".repeat(route - self.line_start(route));
        let heading = format!("{indent}{key}:");
        let is_inside = |line: &str| {
            line.starts_with(&indent) || line.trim().is_empty() || line.trim_start().starts_with('#')
        };
        let own = self.lines().skip_while(|(at, _)| *at <= route).take_while(|(_, line)| is_inside(line));
        match own.filter(|(_, line)| line.starts_with(&heading)).last() {
            Some((at, _)) => {
                let at = at + heading.len();
                self.clear_value(at);
                self.put(at..at, &format!(" {value}"));
            }
            None => {
                let at = self.line_end(project.end);
                self.put(at..at, &format!("\n{heading} {value}"));
            }
        }
        Some(())
    }

    fn remove_item(&mut self, item: Range<usize>, is_block: bool) -> Option<()> {
        let (before, after) = (self.text.get(..item.start)?, self.text.get(item.end..)?);
        let up_to = |rest: &str| self.text.len() - rest.len();
        let gone = if is_block && after.trim_start_matches(' ').starts_with('#') {
            before.rfind('-')?..up_to(after.trim_start_matches(' '))
        } else if is_block {
            self.line_start(item.start)..up_to(after.split_once('\n').unwrap_or_default().1)
        } else if let Some(rest) = after.trim_start_matches(' ').strip_prefix(',') {
            item.start..up_to(rest.trim_start_matches(' '))
        } else {
            before.trim_end_matches(' ').strip_suffix(',').unwrap_or(before).len()..item.end
        };
        self.put(gone, "");
        Some(())
    }

    /// Removes the `[]` or `null` after a key's colon, but no comment, and gives the start of the next line.
    fn clear_value(&mut self, colon: usize) -> usize {
        let rest = self.text.get(colon..self.line_end(colon)).unwrap_or_default();
        self.put(colon..colon + rest.split('#').next().unwrap_or_default().trim_end().len(), "");
        self.lines().map(|(at, _)| at).find(|at| *at > colon).unwrap_or(self.text.len())
    }

    /// Writes with the file's own line ends.
    fn put(&mut self, place: Range<usize>, new: &str) {
        let new = if self.text.contains("\r\n") { new.replace('\n', "\r\n") } else { new.to_owned() };
        if self.text.get(place.clone()).is_some() {
            self.text.replace_range(place, &new);
        }
    }

    fn span(&self, at: Location) -> Option<Range<usize>> {
        let start = at.span().byte_offset()? as usize;
        let written = self.text.get(start..start + at.span().byte_len()? as usize)?;
        Some(start..start + written.trim_end().len())
    }

    /// Each with where it starts.
    fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.text
            .split_inclusive('\n')
            .scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)))
    }

    fn line_start(&self, at: usize) -> usize {
        self.text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text
            .get(at..)
            .and_then(|rest| rest.find(['\r', '\n']))
            .map_or(self.text.len(), |length| at + length)
    }
}

fn flow(list: &[String]) -> String {
    format!("[{}]", list.iter().map(|it| scalar(it)).collect::<Vec<_>>().join(", "))
}

/// Quoted unless it plainly needn't be. A JSON string is a YAML one.
fn scalar(text: &str) -> String {
    let is_plain = (text.starts_with(char::is_alphabetic) || text.starts_with('/') || text.starts_with("~/"))
        && text.chars().all(|letter| letter.is_alphanumeric() || "-_/.~".contains(letter))
        && !["null", "true", "false"].contains(&text.to_lowercase().as_str());
    if is_plain { text.to_owned() } else { serde_json::json!(text).to_string() }
}
