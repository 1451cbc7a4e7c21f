//! The built program on Discord and Telegram at once, under seeded traffic and every fault that can be arranged.
//! docs/faults.md has the method.

mod audit;
mod machine;
mod rig;
mod traffic;

use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use self::machine::Footprint;
use self::rig::{MISHAPS, Mishap, Rig};
use self::traffic::{KINDS, Kind};
use crate::support::claude::MockClaude;

/// How long a kill waits for the service to catch up. Whatever is still unanswered is the next life's.
const CATCH_UP: Duration = Duration::from_millis(1500);
/// The last part of a life's events, which the kill cuts into.
const BURST: usize = 6;
const MOST_GROWTH_MIB: u64 = 4;
const MOST_NEW_HANDLES: usize = 8;

struct Size {
    kills: usize,
    events_per_life: usize,
    mishaps_per_life: usize,
    /// After the kills, one process lives through this many stretches, and is measured after each.
    stretches: usize,
    events_per_stretch: usize,
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn short() {
    run(Size { kills: 4, events_per_life: 24, mishaps_per_life: 4, stretches: 1, events_per_stretch: 30 })
        .await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "takes minutes; scripts/bench chaos runs it"]
async fn long() {
    run(Size {
        kills: 200,
        events_per_life: 35,
        mishaps_per_life: 2,
        stretches: 10,
        events_per_stretch: 300,
    })
    .await;
}

async fn run(size: Size) {
    if !machine::enter() {
        return;
    }
    let Some(claude) = MockClaude::start().await else { return };
    let seed = std::env::var("BISEO_CHAOS_SEED").map_or(1, |seed| seed.parse().unwrap());
    println!("seed {seed}");
    let (began, chance) = (Instant::now(), StdRng::seed_from_u64(seed));
    let mut storm = Storm { rig: Rig::new(claude).await, chance, deck: Vec::new() };
    storm.open().await;
    for _ in 0..size.kills {
        storm.life(&size).await;
    }
    let mut footprints = Vec::new();
    for _ in 0..size.stretches {
        footprints.push(storm.stretch(size.events_per_stretch).await);
    }
    let mut rig = storm.rig;
    rig.finish().await;
    audit::check(&rig);
    footprints.iter().for_each(|footprint| println!("{footprint:?}"));
    println!("seconds: {}", began.elapsed().as_secs());
    let [first, middle, last] = [0, size.stretches / 2, size.stretches - 1].map(|index| &footprints[index]);
    let handles = |it: &Footprint| it.sockets + it.other_files;
    assert!(handles(last) <= handles(first) + MOST_NEW_HANDLES, "its open files have grown");
    // A new process takes some stretches to reach its working size.
    assert!(last.mib <= middle.mib + MOST_GROWTH_MIB, "its memory has grown");
}

/// The seed fixes what is done and in what order. Where that finds the service is up to the scheduler.
struct Storm {
    rig: Rig,
    chance: StdRng,
    /// Every mishap is dealt once before any is dealt again.
    deck: Vec<Mishap>,
}

impl Storm {
    /// Sets up the jobs, and sends one of each kind, so that the shortest run has them all.
    async fn open(&mut self) {
        self.rig.traffic.send(0, Kind::NewJob, &self.rig.claude);
        self.rig.traffic.send(1, Kind::NewJob, &self.rig.claude);
        self.rig.settle().await;
        for (side, (kind, _)) in (0..2).cycle().zip(KINDS) {
            self.rig.traffic.send(side, kind, &self.rig.claude);
        }
    }

    async fn life(&mut self, size: &Size) {
        let while_down = self.chance.random_range(0..size.events_per_life / 3);
        (0..while_down).for_each(|_| self.event());
        self.rig.supervise();
        let mishaps = (0..size.mishaps_per_life).map(|_| self.deal()).collect();
        self.flow(size.events_per_life - while_down - BURST, mishaps).await;
        self.rig.catch_up(CATCH_UP).await;
        (0..BURST).for_each(|_| self.event());
        tokio::time::sleep(Duration::from_micros(self.chance.random_range(0..25_000))).await;
        self.rig.kill();
        // Half of the time, a disk that was full stays so for the next start.
        if self.chance.random() {
            self.rig.machine.free_disk();
        }
    }

    /// No kill comes to the rescue here, so a wait that never ends fails the run.
    async fn stretch(&mut self, events: usize) -> Footprint {
        self.rig.supervise();
        let mut mishaps: Vec<Mishap> = (0..=events / 60).map(|_| self.deal()).collect();
        mishaps.push(Mishap::ClockJump);
        self.flow(events, mishaps).await;
        self.rig.settle().await;
        // Each chat's agent is warm whenever the service is measured.
        (0..2).for_each(|side| self.rig.traffic.send(side, Kind::Chat, &self.rig.claude));
        self.rig.settle().await;
        self.rig.footprint()
    }

    /// Events a few milliseconds apart, with the mishaps among them.
    async fn flow(&mut self, events: usize, mishaps: Vec<Mishap>) {
        let mut steps: Vec<_> = mishaps.into_iter().map(Some).chain(vec![None; events]).collect();
        steps.shuffle(&mut self.chance);
        for step in steps {
            match step {
                Some(mishap) => self.rig.suffer(mishap, &mut self.chance),
                None => self.event(),
            }
            tokio::time::sleep(Duration::from_millis(self.chance.random_range(0..30))).await;
        }
    }

    fn event(&mut self) {
        let (side, kind) = (self.chance.random_range(0..2), Kind::draw(&mut self.chance));
        self.rig.traffic.send(side, kind, &self.rig.claude);
    }

    fn deal(&mut self) -> Mishap {
        if self.deck.is_empty() {
            self.deck = MISHAPS.to_vec();
            self.deck.shuffle(&mut self.chance);
        }
        self.deck.pop().unwrap()
    }
}
