//! Reads what a Claude Code project offers, and registers it.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::file::unfit_command;
use super::{FrontMatter, Registry, Route, Target, command_key, edit};
use crate::chat::Command;
use crate::config::Source;

const STARTER: &str = include_str!("../../../config/registry.yaml");
const LARGEST_FRONT_MATTER: u64 = 16 << 10;

/// Each list is sorted.
pub(super) struct Contents {
    /// Its commands, and the skills that can be run as one.
    pub commands: Vec<String>,
    pub agents: Vec<String>,
}

impl Contents {
    pub fn of(project: &Path) -> Self {
        let commands = pages(project, "commands").map(|(_, names)| names.join(":"));
        let skills = pages(project, "skills").filter_map(|(file, names)| match &names[..] {
            [skill, page]
                if page == "SKILL"
                    && front_matter(&file).keys.get("user-invocable").is_none_or(|it| it != false) =>
            {
                Some(skill.clone())
            }
            _ => None,
        });
        let agents = pages(project, "agents")
            .filter_map(|(file, mut names)| front_matter(&file).text("name").or(names.pop()));
        let sorted = |names: std::collections::BTreeSet<String>| names.into_iter().collect();
        Self { commands: sorted(commands.chain(skills).collect()), agents: sorted(agents.collect()) }
    }
}

/// The Markdown files under `.claude/FOLDER`, each with the names on the way to it.
fn pages(project: &Path, folder: &str) -> impl Iterator<Item = (PathBuf, Vec<String>)> {
    let root = project.join(".claude").join(folder);
    let files = WalkDir::new(&root).follow_links(true).max_depth(8).into_iter().flatten();
    files.filter(|entry| entry.file_type().is_file()).filter_map(move |entry| {
        let path = entry.path().strip_prefix(&root).ok()?.to_str()?.strip_suffix(".md")?;
        // macOS may store Hangul decomposed.
        let names: Vec<String> = path.split('/').map(|name| name.nfc().collect()).collect();
        names.iter().all(|name| !name.starts_with('.')).then(|| (entry.into_path(), names))
    })
}

fn front_matter(file: &Path) -> FrontMatter {
    let mut bytes = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(LARGEST_FRONT_MATTER).read_to_end(&mut bytes));
    FrontMatter::split(&String::from_utf8_lossy(&bytes)).unwrap_or_default().0
}

/// What `add_project` did.
#[derive(Debug, Serialize)]
pub struct Added {
    pub name: String,
    pub dir: PathBuf,
    /// False if the route was there already.
    pub is_new: bool,
    pub commands: Vec<String>,
    pub subagents: Vec<String>,
    /// Commands that the route had and the project no longer does.
    pub removed: Vec<String>,
    /// Why each command that can't be a chat command was left out.
    pub left_out: Vec<String>,
    /// Those commands.
    #[serde(skip)]
    pub unfit: Vec<String>,
}

/// Writes the project's route into the registry `file`, or brings its commands and sub-agents up to date. Blocks.
pub fn add_project(
    file: &Path,
    dir: &Path,
    name: Option<&str>,
    built_in: &'static [Command],
) -> Result<Added> {
    let mut draft = Amendment::open(file, built_in)?;
    let added = draft.add_project(dir, name)?;
    draft.save().map(|()| added)
}

/// The registry's text with routes added to it, and nothing else changed. Until it is dropped, another one waits.
pub struct Amendment {
    file: PathBuf,
    /// A registry that is a link stays one.
    real_file: PathBuf,
    built_in: &'static [Command],
    source: Source,
    text: String,
    _lock: File,
}

impl Amendment {
    pub fn open(file: &Path, built_in: &'static [Command]) -> Result<Self> {
        let real_file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let folder = real_file.parent().context("the registry has no folder")?;
        let lock = File::open(folder).with_context(|| format!("can't open {}", folder.display()))?;
        lock.lock()?;
        let source = Source::read(file)?;
        let text = if source.text().trim().is_empty() { STARTER } else { source.text() }.to_owned();
        Ok(Self { file: file.to_owned(), real_file, built_in, source, text, _lock: lock })
    }

    /// Replaces the file in one step.
    pub fn save(self) -> Result<()> {
        if self.text == self.source.text() {
            return Ok(());
        }
        replace(&self.real_file, &self.text).with_context(|| format!("can't write {}", self.file.display()))
    }

    /// Where the route of this name leads, however it is spelled.
    pub fn target(&self, name: &str) -> Result<Option<Target>> {
        let routes = self.routes(&self.text)?.into_iter();
        Ok(routes
            .filter(|route| command_key(&route.name) == command_key(name))
            .map(|route| route.target)
            .next())
    }

    /// Gives an agent a route of its name.
    pub fn add_agent(&mut self, name: &str) -> Result<()> {
        let after = edit::append(&self.text, &self.file, [("name", name), ("agent", name)], &[]);
        let is_taken = self.take(after, name, |route| route.target == Target::Agent(name.to_owned()));
        ensure!(
            is_taken,
            "can't write a route called \"{name}\" into {}. Add it by hand",
            self.file.display()
        );
        Ok(())
    }

    fn routes(&self, text: &str) -> Result<Vec<Route>> {
        Ok(Registry::parse(text, &self.file, self.built_in)?.routes)
    }

    /// An edit is to the text, so it counts only if the result reads as it was meant to.
    fn take(&mut self, after: Option<String>, name: &str, is_right: impl Fn(&Route) -> bool) -> bool {
        let apart = |text: &str| {
            let routes = self.routes(text).ok()?.into_iter().map(|route| Route { line: 0, ..route });
            Some(routes.partition::<Vec<_>, _>(|route| route.name == name))
        };
        let is_good = |after: &String| {
            let both = apart(after).zip(apart(&self.text));
            both.is_some_and(|((own, others), (_, before))| own.iter().any(&is_right) && others == before)
        };
        after.filter(is_good).map(|after| self.text = after).is_some()
    }

    pub fn add_project(&mut self, dir: &Path, name: Option<&str>) -> Result<Added> {
        let dir = dir
            .canonicalize()
            .ok()
            .filter(|dir| dir.is_dir())
            .with_context(|| format!("there is no folder {}", dir.display()))?;
        let (routes, built_in) = (self.routes(&self.text)?, self.built_in);
        let Contents { mut commands, agents } = Contents::of(&dir);
        let left_out = commands.iter().filter_map(|command| unfit_command(command, built_in)).collect();
        let unfit = commands.extract_if(.., |command| unfit_command(command, built_in).is_some()).collect();
        let (name, existing) = place(&routes, &dir, name)?;
        let removed = existing.map_or(Vec::new(), |id| {
            routes[id].commands.iter().filter(|it| !commands.contains(it)).cloned().collect()
        });
        let after = match existing {
            Some(id) => edit::update(&self.text, &self.file, id, &commands, &agents),
            None => {
                let lists = [("commands", &commands[..]), ("subagents", &agents[..])];
                edit::append(
                    &self.text,
                    &self.file,
                    [("name", &name), ("project", &as_written(&dir)?)],
                    &lists,
                )
            }
        };
        if let Some(Err(mistake)) = after.as_ref().map(|text| Registry::parse(text, &self.file, built_in))
            && mistake.key.as_deref() == Some("name")
        {
            bail!(
                "a route can't be called \"{name}\", so nothing was changed. Choose another name with --name"
            );
        }
        let same = |a: &[String], b: &[String]| {
            a.iter().all(|it| b.contains(it)) && b.iter().all(|it| a.contains(it))
        };
        let is_right = |route: &Route| {
            is_in(route, &dir) && same(&route.commands, &commands) && same(&route.subagents, &agents)
        };
        if !self.take(after, &name, is_right) {
            bail!(
                "can't write a route called \"{name}\" into {} as it is laid out, so nothing was changed. Try another --name, or add it by hand with `commands: [{}]`",
                self.file.display(),
                commands.join(", ")
            );
        }
        Ok(Added {
            name,
            dir,
            is_new: existing.is_none(),
            commands,
            subagents: agents,
            removed,
            left_out,
            unfit,
        })
    }
}

/// The route's name, and its position if it is there already.
fn place(routes: &[Route], dir: &Path, name: Option<&str>) -> Result<(String, Option<usize>)> {
    let of_folder = || dir.file_name().unwrap_or_default().to_string_lossy().nfc().collect();
    let wanted: String = name.map_or_else(of_folder, |name| name.trim().to_owned());
    let by_name = routes.iter().position(|route| command_key(&route.name) == command_key(&wanted));
    let by_folder = routes.iter().position(|route| is_in(route, dir)).filter(|_| name.is_none());
    let Some(id) = by_name.filter(|id| is_in(&routes[*id], dir)).or(by_folder).or(by_name) else {
        return Ok((wanted, None));
    };
    let route = &routes[id];
    ensure!(
        is_in(route, dir),
        "the route `{}` on line {} leads somewhere else. Choose another name with --name",
        route.name,
        route.line
    );
    Ok((route.name.clone(), Some(id)))
}

fn is_in(route: &Route, folder: &Path) -> bool {
    matches!(&route.target, Target::Project { dir, .. } if dir.canonicalize().is_ok_and(|dir| dir == folder))
}

/// With `~` where it can be, so that the registry survives a move to another machine.
fn as_written(dir: &Path) -> Result<String> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let short = home.and_then(|home| Some(Path::new("~").join(dir.strip_prefix(home).ok()?)));
    short
        .as_deref()
        .unwrap_or(dir)
        .to_str()
        .map(str::to_owned)
        .context("the folder's path isn't UTF-8. Rename it")
}

fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}
