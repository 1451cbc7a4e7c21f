//! The checks that the machine will keep biseo running. Each blocks.

use super::files::or_well;
use super::{Exam, Finding, Status};
use crate::say;
use crate::upkeep::service::{self, Service, Supervisor};

const LOW_MEGABYTES: u64 = 2000;
const FULL_MEGABYTES: u64 = 200;

impl Exam {
    pub(super) fn machine(&self) -> Vec<Finding> {
        [self.disk(), self.supervision()].into_iter().flatten().chain(self.sleep()).collect()
    }

    fn disk(&self) -> Option<Finding> {
        let disk = nix::sys::statvfs::statvfs(self.home.root()).ok()?;
        let megabytes = (disk.blocks_available() as f64 * disk.fragment_size() as f64 / 1e6) as u64;
        let low = say!(self.words, "doctor-disk-low", megabytes = megabytes);
        Some(match megabytes {
            ..FULL_MEGABYTES => Status::Failure.of("disk", low),
            FULL_MEGABYTES..LOW_MEGABYTES => Status::Warning.of("disk", low),
            _ => Status::Ok.of("disk", say!(self.words, "doctor-disk", gigabytes = megabytes / 1000)),
        })
    }

    fn supervision(&self) -> Option<Finding> {
        let service = Service::of(&self.home).ok()?;
        let (status, message) = match (service.is_installed(), self.service.is_some()) {
            (false, _) => (Status::Warning, "doctor-service-absent"),
            (true, false) => (Status::Failure, "doctor-service-stopped"),
            (true, true) if service.starts_at_boot() => (Status::Ok, "doctor-service"),
            (true, true) => (Status::Warning, service.supervisor.boot_advice()),
        };
        Some(status.of("service", say!(self.words, message)))
    }

    fn sleep(&self) -> Vec<Finding> {
        if Supervisor::of_this_machine() != Supervisor::Launchd {
            return Vec::new();
        }
        let Ok(settings) = service::run("pmset", &["-g"]) else {
            return vec![Status::Warning.of("sleep", say!(self.words, "doctor-sleep-unknown"))];
        };
        let setting = |name: &str| {
            let mut lines = settings.lines().map(str::split_whitespace);
            lines.find_map(|mut words| (words.next()? == name).then(|| words.next())?)
        };
        let sleeps =
            setting("SleepDisabled") != Some("1") && setting("sleep").is_some_and(|minutes| minutes != "0");
        let faults = [(sleeps, "doctor-sleeps"), (setting("autorestart") == Some("0"), "doctor-stays-off")];
        let found = faults.into_iter().filter(|(is_so, _)| *is_so);
        let found = found.map(|(_, message)| Status::Warning.of("sleep", say!(self.words, message)));
        or_well(found.collect(), "sleep", say!(self.words, "doctor-sleep"))
    }
}
