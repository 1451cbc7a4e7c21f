//! Reads `registry.yaml`, and points at the line and key of anything wrong in it.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Error, Location, Spanned};
use unicode_normalization::UnicodeNormalization;

use super::grammar::GRAMMAR;
use super::text::Text;
use super::traits::{Condition, Test};
use super::{MAIN, Registry, Route, Target, command_key};
use crate::chat::Command;
use crate::config::{Mistake, Source, nearest, pasted_sign, resolve};
use crate::routing::{self, Typed};

const DEFAULT_ROUTER: &str = "opus";
const LONGEST_PHRASE: usize = 200;
/// What anchors and aliases may add up to.
const MOST_REPEATED_VALUES: usize = 50_000;
const MOST_TEXT: usize = 4 << 20;

pub type Value = Spanned<String>;
pub type List = Option<Spanned<Vec<Value>>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    router: Option<Router>,
    pub routes: Option<Spanned<Vec<Spanned<WrittenRoute>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenRoute {
    name: Option<Value>,
    label: Option<Value>,
    description: Option<String>,
    pub project: Option<Value>,
    agent: Option<Value>,
    action: Option<Value>,
    model: Option<Value>,
    mcp_servers: List,
    aliases: List,
    pub commands: List,
    runs: Option<Value>,
    pub subagents: List,
    triggers: List,
    examples: List,
    when: BTreeMap<String, Spanned<Words>>,
}

/// `true`, `false`, or a table that may name the model.
struct Router(Option<String>);

impl<'de> Deserialize<'de> for Router {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Table {
            model: Option<String>,
        }
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = Router;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("true, false, or { model: NAME }")
            }
            fn visit_bool<E>(self, on: bool) -> Result<Router, E> {
                Ok(Router(on.then(|| DEFAULT_ROUTER.to_owned())))
            }
            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Router, A::Error> {
                let model = Table::deserialize(MapAccessDeserializer::new(map))?.model;
                Ok(Router(model.filter(|model| !model.trim().is_empty()).or(Some(DEFAULT_ROUTER.to_owned()))))
            }
        }
        deserializer.deserialize_any(Forms)
    }
}

/// A list, or words with commas between them.
struct Words(Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = Words;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a word, or a list in [brackets]")
            }
            fn visit_str<E>(self, words: &str) -> Result<Words, E> {
                Ok(Words(words.split(',').map(str::to_owned).collect()))
            }
            fn visit_u64<E>(self, number: u64) -> Result<Words, E> {
                Ok(Words(vec![number.to_string()]))
            }
            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Words, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(Words)
            }
        }
        deserializer.deserialize_any(Forms)
    }
}

impl Registry {
    /// A file that is missing, empty or only comments has no routes.
    pub fn load(file: &Path, built_in: &'static [Command]) -> Result<Self, Mistake> {
        Self::parse(Source::read(file)?.text(), file, built_in)
    }

    /// Relative paths start from the folder of `file`, which is not read.
    pub fn parse(text: &str, file: &Path, built_in: &'static [Command]) -> Result<Self, Mistake> {
        let yaml = Yaml { built_in, ..Yaml::new(text, file) };
        let written = yaml.read()?;
        let (mut routes, mut lines) = (Vec::new(), HashMap::new());
        for route in written.routes.iter().flat_map(|routes| &routes.value) {
            let read = yaml.route(route)?;
            if let Some(first) = lines.insert(command_key(&read.name), read.line) {
                let at = route.value.name.as_ref().map_or(route.referenced, |name| name.referenced);
                let problem = format!(
                    "the route on line {first} is already called `{}`. Rename one of them",
                    read.name
                );
                return Err(yaml.mistake(at, "name", problem));
            }
            routes.push(read);
        }
        Ok(Self::new(routes, written.router.and_then(|router| router.0), built_in))
    }
}

/// Why a project's command can't be a chat command.
pub fn unfit_command(name: &str, built_in: &'static [Command]) -> Option<String> {
    match routing::command(&format!("/{name}"), built_in) {
        Some(Typed::Unknown { text: "", .. }) => None,
        Some(Typed::Known(_, "")) => Some(format!("/{name} is one of biseo's own commands")),
        _ => Some(format!("\"{name}\" is not one word of letters, digits, `-`, `_` and `:`")),
    }
}

pub struct Yaml<'a> {
    pub text: &'a str,
    file: &'a Path,
    built_in: &'static [Command],
}

impl<'a> Yaml<'a> {
    pub fn new(text: &'a str, file: &'a Path) -> Self {
        Self { text: text.trim_start_matches('\u{feff}'), file, built_in: &[] }
    }

    pub fn read(&self) -> Result<Written, Mistake> {
        let has_tab = |line: &str| {
            let content = line.trim_start();
            !content.is_empty() && !content.starts_with('#') && line.trim_start_matches(' ').starts_with('\t')
        };
        if let Some(before) = self.text.lines().position(has_tab) {
            return Err(self.on_line(
                Some(before + 1),
                None,
                "it is indented with a tab. Use spaces".to_owned(),
            ));
        }
        let mut options = serde_saphyr::Options::default();
        (options.strict_booleans, options.with_snippet, options.emit_comments) = (true, false, false);
        // Otherwise the trigger `!deploy now` would be read as "now".
        options.reject_unsupported_tags = true;
        options.alias_limits.max_total_replayed_events = MOST_REPEATED_VALUES;
        options.budget.iter_mut().for_each(|budget| budget.max_total_scalar_bytes = MOST_TEXT);
        let written = serde_saphyr::from_str_with_options::<Option<Written>>(self.text, options);
        written.map(Option::unwrap_or_default).map_err(|error| {
            let line = error.location().map(|at| at.line() as usize).filter(|line| *line > 0);
            let (key, mut problem) = explain(error.original_error());
            if let Some(pasted) = line.and_then(|line| self.text.lines().nth(line - 1)).and_then(pasted_sign)
            {
                pasted.clone_into(&mut problem);
            }
            // In `- note: buy milk`, the value that should have been text looks like a key itself.
            let value =
                error.location().filter(|_| matches!(error.original_error(), Error::Unexpected { .. }));
            let before = value.and_then(|at| self.text.get(..at.span().byte_offset()? as usize));
            Self { text: before.unwrap_or(self.text), ..*self }.on_line(line, key, problem)
        })
    }

    fn route(&self, written: &Spanned<WrittenRoute>) -> Result<Route, Mistake> {
        let (at, route) = (written.referenced, &written.value);
        let name = route
            .name
            .as_ref()
            .ok_or_else(|| self.mistake(at, "name", "this route has none. Add `name: NAME`"))?;
        if name.value.trim().eq_ignore_ascii_case(MAIN) {
            return Err(self.mistake(
                name.referenced,
                "name",
                "`main` is the main agent. Choose another name",
            ));
        }
        self.refuse_curly_quotes(route)?;
        let phrases = |list, key| {
            items(list).map(|it| self.phrase(it.referenced, key, &it.value)).collect::<Result<Vec<_>, _>>()
        };
        let command = |it: &Value| it.value.trim().trim_start_matches('/').nfc().collect::<String>();
        for it in items(&route.commands) {
            if let Some(why) = unfit_command(&command(it), self.built_in) {
                let problem =
                    format!("{why}. Take it out; \"ask {} to /COMMAND\" reaches any command", name.value);
                return Err(self.mistake(it.referenced, "commands", problem));
            }
        }
        Ok(Route {
            name: self.phrase(name.referenced, "name", &name.value)?,
            label: route
                .label
                .as_ref()
                .map(|it| self.phrase(it.referenced, "label", &it.value))
                .transpose()?,
            description: route
                .description
                .as_deref()
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(str::to_owned),
            target: self.target(written)?,
            aliases: phrases(&route.aliases, "aliases")?,
            commands: items(&route.commands).map(command).collect(),
            runs: route.runs.as_ref().map(command).filter(|command| !command.is_empty()),
            subagents: texts(&route.subagents),
            triggers: phrases(&route.triggers, "triggers")?,
            examples: texts(&route.examples),
            when: route
                .when
                .iter()
                .map(|(name, words)| self.condition(name, words))
                .collect::<Result<_, _>>()?,
            line: at.line() as usize,
        })
    }

    /// To YAML they are letters like any other, so they would end up in a name or a path.
    fn refuse_curly_quotes(&self, route: &WrittenRoute) -> Result<(), Mistake> {
        let WrittenRoute { name, project, agent, model, runs, aliases, triggers, .. } = route;
        let single =
            [("name", name), ("project", project), ("agent", agent), ("model", model), ("runs", runs)];
        let single = single.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
        let lists = [("aliases", aliases), ("triggers", triggers)].into_iter();
        let mut values = single.chain(lists.flat_map(|(key, list)| items(list).map(move |it| (key, it))));
        values.try_for_each(|(key, it)| {
            match it.value.get(..it.value.ceil_char_boundary(1)).and_then(pasted_sign) {
                Some(problem) => Err(self.mistake(it.referenced, key, problem)),
                None => Ok(()),
            }
        })
    }

    fn target(&self, written: &Spanned<WrittenRoute>) -> Result<Target, Mistake> {
        let route = &written.value;
        let targets = [("project", &route.project), ("agent", &route.agent), ("action", &route.action)];
        let mut given: Vec<_> =
            targets.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?))).collect();
        given.retain(|(_, value)| !value.value.trim().is_empty());
        given.sort_by_key(|(_, value)| value.referenced.line());
        let (key, value) = match given[..] {
            [one] => one,
            [] => {
                let problem =
                    "this route leads nowhere. Add `project: FOLDER`, `agent: NAME` or `action: NAME`";
                return Err(self.mistake(written.referenced, "project", problem));
            }
            [(first, _), (second, value), ..] => {
                let problem = format!("this route already has `{first}`. Keep one of the two");
                return Err(self.mistake(value.referenced, second, problem));
            }
        };
        let text = value.value.trim();
        if key == "project" {
            let model = route.model.as_ref().map(|model| model.value.clone());
            return Ok(Target::Project {
                dir: self.folder(text),
                model,
                mcp_servers: texts(&route.mcp_servers),
            });
        }
        let for_projects = [
            ("model", route.model.as_ref()),
            ("runs", route.runs.as_ref()),
            ("mcp_servers", items(&route.mcp_servers).next()),
        ];
        if let Some((key, value)) = for_projects.into_iter().find_map(|(key, value)| Some((key, value?))) {
            return Err(self.mistake(
                value.referenced,
                key,
                "only a route with `project` takes this. Remove it",
            ));
        }
        if key == "agent" {
            return Ok(Target::Agent(text.nfc().collect()));
        }
        let wanted = command_key(text.trim_start_matches('/'));
        self.built_in.iter().find(|command| command.name == wanted).map(Target::Action).ok_or_else(|| {
            let known: Vec<&str> = self.built_in.iter().map(|command| command.name).collect();
            self.mistake(value.referenced, key, no_such("action", text, &known))
        })
    }

    fn folder(&self, written: &str) -> PathBuf {
        let path = resolve(Path::new(written), self.file.parent().unwrap_or(Path::new("")));
        std::path::absolute(&path).unwrap_or(path).components().collect()
    }

    fn condition(&self, name: &str, words: &Spanned<Words>) -> Result<(usize, Condition), Mistake> {
        let at = words.referenced;
        let kind = GRAMMAR.traits.iter().position(|it| it.name == name).ok_or_else(|| {
            let known: Vec<&str> = GRAMMAR.traits.iter().map(|it| it.name.as_str()).collect();
            self.mistake(at, name, no_such("key", name, &known))
        })?;
        let words =
            words.value.0.iter().map(|word| self.phrase(at, name, word)).collect::<Result<Vec<_>, _>>()?;
        match (GRAMMAR.traits[kind].test, &words[..]) {
            (Test::Words, _) => Ok((kind, Condition::Words(words))),
            (Test::Wiki, [word]) if word == "known" || word == "new" => {
                Ok((kind, Condition::Wiki { known: word == "known" }))
            }
            (Test::Wiki, _) => Err(self.mistake(at, name, "this should be `known` or `new`")),
        }
    }

    /// Something to look for in messages.
    fn phrase(&self, at: Location, key: &str, text: &str) -> Result<String, Mistake> {
        match Text::new(text).letters.len() {
            0 => Err(self.mistake(
                at,
                key,
                "there is no word in this, so it can never match. Write one, or remove it",
            )),
            1..=LONGEST_PHRASE => Ok(text.trim().to_owned()),
            _ => Err(self.mistake(
                at,
                key,
                format!("this is over {LONGEST_PHRASE} letters. Keep a few telling words"),
            )),
        }
    }

    fn mistake(&self, at: Location, key: &str, problem: impl Into<String>) -> Mistake {
        self.on_line(Some(at.line() as usize), Some(key.to_owned()), problem.into())
    }

    /// With no key given, it is the last one that begins a line by then.
    fn on_line(&self, line: Option<usize>, key: Option<String>, problem: String) -> Mistake {
        let keys = self.text.lines().take(line.unwrap_or(0)).filter_map(|line| {
            let (key, _) = line.trim_start_matches([' ', '\t', '-']).split_once(':')?;
            key.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_').then(|| key.to_owned())
        });
        Mistake { file: self.file.to_owned(), line, key: key.or_else(|| keys.last()), problem }
    }
}

pub fn items(list: &List) -> impl Iterator<Item = &Value> {
    list.iter().flat_map(|list| &list.value)
}

fn texts(list: &List) -> Vec<String> {
    items(list).map(|it| it.value.trim().to_owned()).collect()
}

fn no_such(kind: &str, typed: &str, known: &[&str]) -> String {
    match nearest(typed, known.iter().copied()) {
        Some(name) => format!("there is no such {kind}. Did you mean `{name}`?"),
        None => format!("there is no such {kind} here. Use one of: {}", known.join(", ")),
    }
}

/// The key, where the parser knows it, and a likely fix.
fn explain(error: &Error) -> (Option<String>, String) {
    let problem = match error {
        Error::SerdeUnknownField { field, expected, .. } => {
            let problem = match field.as_str() {
                field if GRAMMAR.traits.iter().any(|it| it.name == field) => {
                    "this belongs under a route's `when:`".to_owned()
                }
                _ => no_such("key", field, expected),
            };
            return (Some(field.clone()), problem);
        }
        Error::DuplicateMappingKey { key, .. } => {
            return (
                key.clone(),
                "it is given twice. Remove one, or begin a new route with `- name:`".to_owned(),
            );
        }
        Error::Unexpected { expected, .. } if expected.contains("sequence") => {
            "this should be a list, in [brackets] or as lines that begin with `- `".to_owned()
        }
        Error::Unexpected { expected, .. } if expected.contains("mapping") => {
            "this should be keys with values, such as `name: trendlab`".to_owned()
        }
        Error::Unexpected { .. } | Error::UnsupportedTag { .. } => {
            "this should be text. Put it in \"quotes\"".to_owned()
        }
        Error::NullIntoString { .. } => "this is empty. Write something, or remove it".to_owned(),
        Error::SerdeInvalidType { expected, .. } => format!("this should be {expected}"),
        Error::MultipleDocuments { .. } => "a second document begins here. Remove the `---`".to_owned(),
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => {
            "it repeats or nests too much. Use fewer aliases".to_owned()
        }
        Error::ExternalMessage { msg, .. } => {
            format!("{msg}. Check the indentation, and put text with `:`, `#` or `@` in \"quotes\"")
        }
        other => other.to_string(),
    };
    (None, problem)
}
