//! Holds the sorting of brain dumps to its bar, on labelled dumps.

use biseo::sorting::{Kind, sort};
use chrono::TimeZone;
use serde::Deserialize;

use crate::support;

#[derive(Deserialize)]
struct Dump {
    text: String,
    items: Vec<Expected>,
}

/// `key` is a word that the item's title must have.
#[derive(Deserialize)]
struct Expected {
    kind: Kind,
    key: String,
}

#[derive(Debug, Default)]
struct Score {
    all: usize,
    right: usize,
    left_as_note: usize,
    wrong: usize,
    lost: usize,
}

/// Each title can be right once, so two items run together don't both count.
fn score(dumps: &[Dump]) -> Score {
    let now = chrono_tz::Asia::Seoul.with_ymd_and_hms(2027, 4, 12, 10, 0, 0).unwrap();
    let mut score = Score::default();
    for dump in dumps {
        let items = sort(&dump.text, now);
        let mut claimed = Vec::new();
        for Expected { kind, key } in &dump.items {
            let has_key = |at: &usize| items[*at].title.to_lowercase().contains(&key.to_lowercase());
            let found: Vec<_> = (0..items.len()).filter(has_key).collect();
            score.all += 1;
            if let Some(at) = found
                .iter()
                .find(|at| items[**at].kind == *kind && (*kind == Kind::Note || !claimed.contains(*at)))
            {
                claimed.push(*at);
                score.right += 1;
                continue;
            }
            match found.first().map(|at| items[*at].kind) {
                None => score.lost += 1,
                Some(Kind::Note) => score.left_as_note += 1,
                Some(_) => score.wrong += 1,
            }
            let got: Vec<_> = found.iter().map(|at| (items[*at].kind, &items[*at].title)).collect();
            println!("{key} should be {kind:?}: {got:?}");
        }
    }
    println!("{score:?}");
    score
}

#[test]
fn the_dumps_that_the_rules_were_made_on_stay_sorted() {
    let lines: Vec<_> = include_str!("fixtures/braindumps.txt").lines().collect();
    let expected = |label: &str| {
        let (kind, key) = label.split_once(' ').unwrap();
        Expected { kind: serde_json::from_value(kind.into()).unwrap(), key: key.to_owned() }
    };
    let dump = |pair: &[&str]| {
        Some(Dump {
            text: pair[0].to_owned(),
            items: pair[1].strip_prefix("=> ")?.split(", ").map(expected).collect(),
        })
    };
    let score = score(&lines.windows(2).filter_map(dump).collect::<Vec<_>>());
    assert!(score.all > 100 && score.lost == 0 && score.right * 100 >= score.all * 90, "{score:?}");
}

#[test]
fn other_dumps_meet_the_bar() {
    let Some(path) = support::outside_data("sorting/braindumps.jsonl") else { return };
    let lines = std::fs::read_to_string(path).unwrap();
    let score = score(&lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<_>>());
    assert!(
        score.lost == 0 && score.right * 100 >= score.all * 60 && score.wrong * 100 <= score.all * 15,
        "{score:?}"
    );
}
