//! Carries out the memory writes that events have committed to. A reply that says "saved" waits for them.

use anyhow::Result;
use rusqlite::Connection;

use super::Pipeline;
use crate::actions::{Action, Notice};
use crate::memory::Write;
use crate::say;
use crate::store::{self, effects, inbox};
use crate::upkeep::daily;

impl Pipeline {
    /// False if a file can't be written. Its writes keep their order and wait, and the owner is told once.
    pub(super) fn carry_out(&self, db: &mut Connection) -> Result<bool> {
        let (mut pending, mut swept) = (effects::pending::<Write>(db)?, true);
        if pending.is_empty() {
            return Ok(true);
        }
        let (memory, wording) = (&self.world.memory, &self.world.wording);
        let sweeps = pending.iter().any(|effect| effect.work == Write::Sweep);
        let sweep =
            || daily::discard_backups(&self.world.home).map_err(Into::into).and(store::erasing::sweep(db));
        if sweeps && let Err(error) = sweep() {
            tracing::error!("forgotten words may stay in backups or the database's files for now: {error:#}");
            pending.retain(|effect| effect.work != Write::Sweep);
            swept = false;
        }
        let mut stuck = Vec::new();
        // Doing a write again is harmless, so the record of it need not wait for the disk.
        let progressed = store::jot(db, |db| {
            let mut progressed = false;
            for effect in &pending {
                let page = effect.work.page();
                let why = match stuck.iter().find(|(earlier, _)| *earlier == page).cloned() {
                    Some((_, why)) => why,
                    None => match memory.apply(&effect.work, wording) {
                        Ok(()) => {
                            progressed = effects::done(db, effect.id).map(|()| true)?;
                            continue;
                        }
                        Err(error) => error.to_string(),
                    },
                };
                if let Some(event) = inbox::get(db, effect.event)?.filter(|_| !effect.reported) {
                    let file = memory.file(page).display().to_string();
                    tracing::error!("can't write {file}: {why}");
                    let markdown = say!(wording, "write-held-up", file = file, why = &why);
                    self.raise(
                        db,
                        format!("held-up:{}", event.id),
                        &event.caller.address,
                        Notice { markdown }.call(),
                    )?;
                    progressed = effects::reported(db, event.id).map(|()| true)?;
                }
                stuck.push((page, why));
            }
            Ok(progressed)
        })?;
        if progressed {
            self.changed.send_replace(());
        }
        Ok(swept && stuck.is_empty())
    }
}
