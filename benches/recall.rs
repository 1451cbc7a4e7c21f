//! Prints how well search answers KorQuAD's questions, and how fast it is over ten years of notes.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use biseo::actions::{Action, Recall};
use biseo::app::{App, Role};
use biseo::clock::Clock;
use biseo::config::{Config, Home};
use biseo::memory::{EntryId, Memory};
use biseo::pipeline::{Request, Response};
use biseo::store::{self, Store};
use chrono::{Days, NaiveDate};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

const ENTRIES: usize = 50_000;
const FILES: usize = 4_000;

#[tokio::main]
async fn main() -> Result<()> {
    speed().await?;
    let data = std::env::var_os("BISEO_TEST_DATA").map_or_else(|| "../shared/data".into(), PathBuf::from);
    match std::fs::read(data.join("recall/KorQuAD_v1.0_dev.json")) {
        Ok(json) => quality(&serde_json::from_slice(&json)?).await,
        Err(_) => {
            println!("skipped: quality, which needs recall/KorQuAD_v1.0_dev.json in BISEO_TEST_DATA");
            Ok(())
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn write(file: &Path, text: &str) -> Result<()> {
    std::fs::create_dir_all(file.parent().context("no folder")?)?;
    Ok(std::fs::write(file, text)?)
}

/// Each passage is a file with no title, asked for as `biseo recall -` does. The ranking was chosen on the even articles.
async fn quality(set: &Value) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (home, mut questions) = (Home::at(folder.path())?, Vec::new());
    let plain = rusqlite::Connection::open_in_memory()?;
    plain.execute_batch("CREATE VIRTUAL TABLE plain USING fts5 (pairs, path UNINDEXED)")?;
    for (article, passages) in items(&set["data"]).enumerate() {
        for (number, passage) in items(&passages["paragraphs"]).enumerate() {
            let (path, text) =
                (format!("a{article}p{number}.md"), passage["context"].as_str().unwrap_or_default());
            write(&home.memory().join(&path), text)?;
            plain.execute("INSERT INTO plain VALUES (?, ?)", (bigrams(text).join(" "), &path))?;
            questions.extend(
                items(&passage["qas"])
                    .filter_map(|asked| Some((article % 2, path.clone(), asked["question"].as_str()?))),
            );
        }
    }
    let app = App::open(&home, &Config::default(), Clock::System, Role::Command).await?;
    let (responses, mut answers) = tokio::sync::mpsc::unbounded_channel();
    app.pipeline.request(Request::Index, &responses).await;
    answers.recv().await;
    let (mut ranks, mut spent) = (Vec::new(), Duration::ZERO);
    for (half, path, question) in questions {
        let (began, recall) =
            (Instant::now(), Recall { text: question.to_owned(), limit: Some(5), as_indexed: true });
        app.pipeline.request(Request::Look(recall.call()), &responses).await;
        let Some(Response::Done(reply)) = answers.recv().await else { anyhow::bail!("a search failed") };
        spent += began.elapsed();
        let ours = items(&reply.data.unwrap_or_default()).position(|found| found["path"] == path);
        let any = bigrams(question).iter().map(|pair| format!("\"{pair}\"")).collect::<Vec<_>>().join(" OR ");
        let sql = "SELECT path FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT 5";
        let theirs = store::rows(&plain, sql, [any], |row| row.get::<_, String>(0))?
            .iter()
            .position(|found| *found == path);
        ranks.push((half, [ours, theirs]));
    }
    println!("{} questions in {spent:.1?}", ranks.len());
    for (half, name) in ["even articles", "odd articles, held out"].into_iter().enumerate() {
        for (way, by) in ["biseo", "plain bigrams"].into_iter().enumerate() {
            let ranks: Vec<_> =
                ranks.iter().filter(|(of, _)| *of == half).map(|(_, ranks)| ranks[way]).collect();
            let within = |top| {
                100.0 * ranks.iter().flatten().filter(|rank| **rank < top).count() as f64 / ranks.len() as f64
            };
            println!(
                "{name} ({}), {by}: {:.1}% at rank 1, {:.1}% in the top 5",
                ranks.len(),
                within(1),
                within(5)
            );
        }
    }
    Ok(())
}

fn bigrams(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let pairs = |word: &str| match word.chars().collect::<Vec<_>>() {
        letters if word.is_ascii() || letters.len() == 1 => vec![word.to_owned()],
        letters => letters.windows(2).map(String::from_iter).collect(),
    };
    words.flat_map(pairs).collect()
}

/// Made-up words, most of them Korean with a particle, as unevenly frequent as real ones.
fn sentence(random: &mut StdRng, words: usize) -> String {
    let word = |_| {
        let rank = 20_000_f64.powf(random.random()) as u32;
        let syllable = |step| char::from_u32(0xAC00 + rank * step % 397 * 28).unwrap_or('가');
        match rank % 4 {
            0 => format!("word{rank}"),
            _ => format!(
                "{}{}{}",
                syllable(1),
                syllable(rank / 397 + 7),
                ["", "은", "를", "에서", "했다"][random.random_range(0..5)]
            ),
        }
    };
    (0..words).map(word).collect::<Vec<_>>().join(" ")
}

async fn speed() -> Result<()> {
    let (folder, mut random) = (tempfile::tempdir()?, StdRng::seed_from_u64(1));
    let home = Home::at(folder.path())?;
    for file in 0..FILES {
        let (day, mut page) = (NaiveDate::default() + Days::new(17_000 + file as u64), String::new());
        for _ in file * ENTRIES / FILES..(file + 1) * ENTRIES / FILES {
            let text = sentence(&mut random, 12);
            writeln!(page, "- {day} 09:00 · typed · {text} ^{}", EntryId::of("", &text))?;
        }
        write(&home.memory().join(format!("diary/{day}.md")), &page)?;
    }
    let memory = Memory::new(home.memory());
    let measure = move |db: &mut rusqlite::Connection| {
        let (mut slices, mut checks, mut queries, mut caught_up) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        while !caught_up {
            let began = Instant::now();
            caught_up = store::jot(db, |db| memory.refresh(db))?;
            slices.push(began.elapsed());
        }
        for number in 0..200 {
            let (query, began) = (sentence(&mut random, 1 + number % 6), Instant::now());
            memory.refresh(db)?;
            checks.push(began.elapsed());
            Memory::search(db, &query, None, 5)?;
            queries.push(began.elapsed());
        }
        println!(
            "{ENTRIES} entries in {FILES} files, first indexed in {:.1?}",
            slices.iter().sum::<Duration>()
        );
        for (what, mut times) in
            [("a slice of that", slices), ("a freshness check", checks), ("a query with its check", queries)]
        {
            times.sort();
            println!(
                "{what}: median {:.1?}, 95th percentile {:.1?}",
                times[times.len() / 2],
                times[times.len() * 95 / 100]
            );
        }
        Ok(())
    };
    Store::open(&home.database())?.with(measure).await
}
