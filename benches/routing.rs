//! Prints the time to decide among 500 routes.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use biseo::routing::registry::Registry;

const ROUTES: usize = 500;

fn main() -> anyhow::Result<()> {
    let mut yaml = "routes:\n".to_owned();
    for n in 0..ROUTES {
        writeln!(
            yaml,
            "  - name: lab{n}\n    project: lab{n}\n    aliases: [연구소{n}]\n    commands: [run{n}, post]"
        )?;
        writeln!(yaml, "    triggers: [\"trend report {n}\", \"주간 {n} 센싱\", \"digest {}\"]", n / 2)?;
        writeln!(
            yaml,
            "    when: {{ topic: [subject{n}, 주제{n}], output: [format{n}], framework: [method{n}] }}"
        )?;
    }
    let started = Instant::now();
    let registry = Registry::parse(&yaml, Path::new("registry.yaml"), biseo::actions::commands())?;
    println!("{ROUTES} routes load in {:.1?}", started.elapsed());

    let chat = "내일 회의 전에 자료를 한번 보고, and tell me what you think of it. ";
    let cases = [
        ("a name", "ask lab499 to compare the new on-device speech models".to_owned()),
        ("a trigger", "오늘 주간 250 센싱을 돌려줘".to_owned()),
        ("a command that all share", "/post something about subject77".to_owned()),
        ("an output", "turn these notes into a format12".to_owned()),
        ("a chain", "trend report 1, then trend report 2, then format3".to_owned()),
        ("several routes", "send me digest 9".to_owned()),
        ("no route", chat.to_owned()),
        ("no route, 10 times as long", chat.repeat(10)),
        ("no route, 1,000 times as long", chat.repeat(1000)),
        ("1,000 refused names", "don't ask lab7 for trend report 3 ".repeat(1000)),
    ];
    for (name, text) in cases {
        let decide = || registry.decide(black_box(&text), &|_| false);
        let time = |_| {
            let started = Instant::now();
            black_box(decide());
            started.elapsed()
        };
        let mut times: Vec<_> = (0..200).map(time).collect();
        times.sort();
        println!("{name:30} rule {}  median {:>8.1?}  p99 {:>8.1?}", decide().rule, times[100], times[197]);
    }
    Ok(())
}
