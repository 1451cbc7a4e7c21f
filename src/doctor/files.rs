//! The checks of what is in the home. Each blocks.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;

use super::{Exam, Finding, Remedy, Status};
use crate::agents::Staff;
use crate::config::Markdown;
use crate::hooks::owners;
use crate::memory::Memory;
use crate::routing::registry::{Registry, Target};
use crate::tasks::things;
use crate::upkeep::daily;
use crate::{actions, say, store};

impl Exam {
    pub(super) fn files(&self) -> Vec<Finding> {
        let registry = Registry::load(&self.home.registry(), actions::commands());
        let routes = match &registry {
            Ok(registry) => self.routes(registry),
            Err(mistake) => vec![self.mistake("registry", mistake)],
        };
        let folders = self.folders(&registry.unwrap_or_default());
        [routes, self.agents_and_hooks(), self.modes(), self.database(), self.pages(), folders, self.things()]
            .concat()
    }

    fn mistake(&self, check: &str, mistake: &impl ToString) -> Finding {
        Status::Failure.of(check, say!(self.words, "doctor-mistake", mistake = mistake.to_string()))
    }

    fn routes(&self, registry: &Registry) -> Vec<Finding> {
        let file = self.home.registry();
        let problems = registry.check().into_iter();
        let found =
            problems.map(|problem| self.mistake("registry", &format!("{}, {problem}", file.display())));
        or_well(
            found.collect(),
            "registry",
            say!(self.words, "doctor-registry", count = registry.routes().len()),
        )
    }

    fn agents_and_hooks(&self) -> Vec<Finding> {
        let broken = Staff::survey(&self.home.agents()).into_values().filter_map(Result::err);
        let flawed = owners::list(&self.home.hooks()).into_iter().filter_map(|hook| {
            let why = Markdown(hook.flaw.as_ref()?.explain(&hook, &self.words));
            Some(Status::Failure.of("hooks", say!(self.words, "doctor-hook", name = &hook.name, why = why)))
        });
        broken.map(|mistake| self.mistake("agents", &mistake)).chain(flawed).collect()
    }

    fn modes(&self) -> Vec<Finding> {
        let private = [self.home.root().to_owned(), self.home.config()].into_iter().chain(self.home.logins());
        let open =
            private.filter(|path| path.metadata().is_ok_and(|about| about.mode() & 0o077 != 0)).map(|path| {
                let text = say!(self.words, "doctor-mode-open", path = path.display().to_string());
                Status::Failure.of("modes", text).with(Remedy::MakePrivate(path))
            });
        or_well(open.collect(), "modes", say!(self.words, "doctor-modes"))
    }

    fn database(&self) -> Vec<Finding> {
        let Ok(about) = self.home.database().metadata() else { return Vec::new() };
        let newest = daily::backups(&self.home).pop().map(|file| file.display().to_string());
        let words = &self.words;
        vec![match (store::peek(&self.home.database()).and_then(|db| store::check(&db)), newest) {
            (Ok(()), None) => Status::Ok
                .of("database", say!(words, "doctor-database", megabytes = about.len().div_ceil(1 << 20))),
            (Ok(()), Some(file)) => Status::Ok.of(
                "database",
                say!(
                    words,
                    "doctor-database-backed-up",
                    megabytes = about.len().div_ceil(1 << 20),
                    file = file
                ),
            ),
            (Err(error), _) if error.is::<store::TooNew>() => {
                Status::Failure.of("database", say!(words, "doctor-database-newer"))
            }
            (Err(error), _) => {
                let (why, folder) = (error.to_string(), self.home.backups().display().to_string());
                Status::Failure
                    .of("database", say!(words, "doctor-database-damaged", why = why, folder = folder))
            }
        }]
    }

    fn pages(&self) -> Vec<Finding> {
        let named = |file: &std::path::PathBuf| {
            Status::Failure
                .of("memory", say!(self.words, "doctor-page-encoding", path = file.display().to_string()))
        };
        Memory::new(self.home.memory()).unsearchable().iter().map(named).collect()
    }

    /// On a Mac, a service may be kept out of Documents, Desktop and iCloud Drive while a terminal is let in.
    fn folders(&self, registry: &Registry) -> Vec<Finding> {
        let projects = registry.routes().iter().filter_map(|route| match &route.target {
            Target::Project { dir, .. } => Some(dir.clone()),
            _ => None,
        });
        let is_closed = |folder: &std::path::PathBuf| {
            folder.read_dir().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
        };
        let program = std::env::current_exe().unwrap_or_default().display().to_string();
        let closed = projects.chain([self.home.memory()]).filter(is_closed).map(|folder| {
            let text = say!(
                self.words,
                "doctor-folder-closed",
                path = folder.display().to_string(),
                program = &program
            );
            Status::Failure.of("privacy", text)
        });
        closed.collect()
    }

    fn things(&self) -> Vec<Finding> {
        let Some(config) = &self.config.things else { return Vec::new() };
        let trouble =
            things::check(config, &self.home).map(|it| Status::Failure.of("things", it.explain(&self.words)));
        or_well(trouble.into_iter().collect(), "things", say!(self.words, "doctor-things"))
    }
}

pub(super) fn or_well(found: Vec<Finding>, check: &str, all_is_well: String) -> Vec<Finding> {
    if found.is_empty() { vec![Status::Ok.of(check, all_is_well)] } else { found }
}
