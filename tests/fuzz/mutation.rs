//! A seeded mutation fuzzer. With `BISEO_FUZZ_SECONDS`, each parser gets that long from a new seed, and is also timed
//! on inputs that grow.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rand::prelude::*;

use crate::support::patience;

const USUAL_CASES: usize = 300;
/// Set apart by `¦`: edges of numbers, letters whose length changes with their case or form, and syntax.
const ODD: &str = "0¦1¦-1¦24¦31¦60¦255¦9999¦2147483647¦4294967296¦99999999999999999999¦İ¦ß¦ﷺ¦½¦㈜¦Ⅻ¦３¦\u{1110}\u{1165}¦\u{301}¦\
    👩‍👧¦\u{feff}¦\u{a0}¦\u{3000}¦\u{200b}¦\u{2028}¦\u{85}¦\0¦ ¦\t¦\r¦\r\n¦\n¦\n\n¦\n  ¦\"¦'¦’¦“¦\\¦[¦]¦{¦}¦(¦)¦<¦>¦*¦_¦~~¦`¦\
    #¦-¦- ¦:¦: ¦;¦,¦.¦/¦=¦|¦&¦@¦^";
const NOTICEABLE: Duration = Duration::from_millis(100);

struct Mutator {
    random: StdRng,
    samples: Vec<String>,
    words: Vec<String>,
}

impl Mutator {
    fn place(&mut self, text: &str) -> usize {
        let at = text.floor_char_boundary(self.random.random_range(0..=text.len()));
        let word_start = text[..at].rfind([' ', '\n', '=', ':']).map_or(0, |gap| gap + 1);
        if self.random.random() { at } else { word_start }
    }

    fn sample(&mut self) -> String {
        self.samples.choose(&mut self.random).unwrap().clone()
    }

    fn piece(&mut self) -> String {
        match self.random.random_range(0..5) {
            0 | 1 => ODD.split('¦').choose(&mut self.random).unwrap().to_owned(),
            2 => {
                self.words.choose(&mut self.random).unwrap().clone()
                    + [" ", ""].choose(&mut self.random).unwrap()
            }
            3 => self.sample().split_inclusive('\n').choose(&mut self.random).unwrap_or_default().to_owned(),
            _ => {
                let other = self.sample();
                other[self.place(&other)..].chars().take(self.random.random_range(1..16)).collect()
            }
        }
    }

    fn mutant(&mut self) -> String {
        let mut text = self.sample();
        for _ in 0..self.random.random_range(1..5) {
            let from = self.place(&text);
            let to = match self.random.random_range(0..4) {
                0 => text.ceil_char_boundary(from + self.random.random_range(1..12)),
                1 => {
                    text[from..].find(|letter: char| !letter.is_ascii_digit()).map_or(from, |end| from + end)
                }
                _ => from,
            };
            let piece = if self.random.random_ratio(1, 6) { String::new() } else { self.piece() };
            text.replace_range(from..to, &piece);
        }
        text
    }

    /// A sample with a place for one piece to be repeated in. Each copy of a numbered piece differs.
    fn swelling(&mut self) -> Swelling {
        let text = self.sample();
        let (mut at, mut piece) = (self.place(&text), self.piece());
        if piece.ends_with('\n') {
            at = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        } else if self.random.random() {
            piece += &self.piece();
        }
        let number_at = self.random.random_ratio(1, 3).then(|| self.place(&piece));
        Swelling { before: text[..at].to_owned(), piece, number_at, after: text[at..].to_owned() }
    }
}

#[derive(Debug)]
struct Swelling {
    piece: String,
    number_at: Option<usize>,
    before: String,
    after: String,
}

impl Swelling {
    fn to(&self, size: usize) -> String {
        let (head, tail) = self.piece.split_at(self.number_at.unwrap_or(0));
        let copy = |number: usize| {
            format!("{head}{}{tail}", self.number_at.map_or(String::new(), |_| format!("{number:05}")))
        };
        let copies: String = (0..size / copy(0).len().max(1)).map(copy).collect();
        format!("{}{copies}{}", self.before, self.after)
    }

    /// Four times the text takes linear work four times as long, and quadratic work sixteen. That has to show
    /// twice running, since a busy machine can slow any one run.
    fn outgrows(&self, run: &impl Fn(&str) -> Result<Duration, String>) -> Result<(), String> {
        let mut times = vec![run(&self.to(2000))?];
        for size in [8000, 32_000, 128_000] {
            times.push(run(&self.to(size))?);
            match times[..] {
                [.., before, now] if now < before * 6 => break,
                [.., first, before, now] if before > first * 8 && now > before * 8 && now > NOTICEABLE => {
                    return Err(format!("{times:.0?}"));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Fails if `parse` panics or hangs on anything made of `samples` and the words of `vocabulary`.
pub fn fuzz(
    samples: impl IntoIterator<Item = impl ToString>,
    vocabulary: &str,
    parse: impl Fn(&str) + Send + 'static,
) {
    let long = std::env::var("BISEO_FUZZ_SECONDS").ok().map(|it| Duration::from_secs(it.parse().unwrap()));
    let words = vocabulary.split(['"', '\n', '|']).map(str::trim).filter(|word| !["", ","].contains(word));
    let mut mutator = Mutator {
        random: StdRng::seed_from_u64(if long.is_some() { rand::random() } else { 1 }),
        samples: samples.into_iter().map(|sample| sample.to_string()).collect(),
        words: words.map(str::to_owned).collect(),
    };
    let (run, began, mut findings) = (watched(parse), Instant::now(), BTreeMap::new());
    let (mut cases, mut timing) = (0, Duration::ZERO);
    while long.map_or(cases < USUAL_CASES, |long| began.elapsed() < long) {
        cases += 1;
        if long.is_none() || timing > began.elapsed() * 3 / 4 {
            let text = mutator.mutant();
            findings.extend(run(&text).err().map(|panic| (panic, format!("{text:?}"))));
            continue;
        }
        let (started, swelling) = (Instant::now(), mutator.swelling());
        findings.extend(swelling.outgrows(&run).err().map(|what| (what, format!("{swelling:?}"))));
        timing += started.elapsed();
    }
    println!("{cases} cases");
    let findings: Vec<_> = findings.iter().map(|(what, input)| format!("{what} on {input}")).collect();
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

/// `parse` on a thread of its own. Each call gives the time that it took or its panic's message, and fails on a hang.
fn watched(parse: impl Fn(&str) + Send + 'static) -> impl Fn(&str) -> Result<Duration, String> {
    let ((inputs, waiting), (finish, results)) = (mpsc::channel::<String>(), mpsc::channel());
    std::thread::spawn(move || {
        for text in waiting {
            let began = Instant::now();
            let result = catch_unwind(AssertUnwindSafe(|| parse(&text))).map_err(|panic| {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                message.unwrap_or_default().chars().take(60).collect()
            });
            let _ = finish.send(result.map(|()| began.elapsed()));
        }
    });
    move |text| {
        inputs.send(text.to_owned()).unwrap();
        let hung = |_: RecvTimeoutError| panic!("a hang on {:?}", &text[..text.floor_char_boundary(2000)]);
        results.recv_timeout(patience()).unwrap_or_else(hung)
    }
}
