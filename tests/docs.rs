//! The manual against the product: its examples, its command lines, its links and the code map.

use std::fs;
use std::path::{Path, PathBuf};

use biseo::agents::Staff;
use biseo::config::{Config, Home, Source};
use biseo::routing::registry::Registry;
use biseo::{actions, app, cli};
use clap::error::ErrorKind;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

#[derive(Default)]
struct Page {
    file: PathBuf,
    /// Each with its language.
    blocks: Vec<(String, String)>,
    links: Vec<String>,
    /// As GitHub makes them of the headings.
    anchors: Vec<String>,
}

impl Page {
    fn read(file: &Path) -> Self {
        let (mut page, mut words) = (Self { file: file.to_owned(), ..Self::default() }, String::new());
        for event in Parser::new_ext(&fs::read_to_string(file).unwrap(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string())
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language =
                        if let CodeBlockKind::Fenced(it) = kind { it.to_string() } else { String::new() };
                    page.blocks.push((language, String::new()));
                    words.clear();
                }
                Event::Text(text) | Event::Code(text) => words += &text,
                Event::End(TagEnd::CodeBlock) => page.blocks.last_mut().unwrap().1.clone_from(&words),
                Event::End(TagEnd::Heading(_)) => {
                    let kept = words.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
                    page.anchors.push(kept.to_lowercase().replace(' ', "-"));
                }
                _ => {}
            }
        }
        page
    }
}

/// Runs `check` on every page, and fails with all that it found wrong. It gives a result for each thing checked.
fn check_all(at_least: usize, check: impl Fn(&Page) -> Vec<Result<(), String>>) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        [root.to_owned(), root.join("docs")].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let files =
        files.map(|file| file.unwrap().path()).filter(|file| file.extension().is_some_and(|end| end == "md"));
    let (mut count, mut wrong) = (0, Vec::new());
    for page in files.map(|file| Page::read(&file)) {
        let (name, results) = (page.file.strip_prefix(root).unwrap().display(), check(&page));
        count += results.len();
        wrong.extend(results.into_iter().filter_map(Result::err).map(|why| format!("{name}: {why}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(count >= at_least, "only {count} were found");
}

fn load_config(text: &str) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let home = Home::at(folder.path())?;
    fs::write(home.config(), text)?;
    let config = Config::load(&home.config())?;
    actions::check_routines(&config)?;
    app::voice_settings(&home.configured(&config)?, &config)?;
    Ok(())
}

fn load(language: &str, text: &str) -> Option<Result<(), String>> {
    Some(match language {
        "toml" => load_config(text).or_else(|as_config| {
            let source = Source::of(Path::new("agent.toml"), text);
            let read = Staff::vet("example", &source, Path::new(""), [].into_iter());
            read.map(drop).map_err(|as_agent| format!("{as_config}; {as_agent}"))
        }),
        "yaml" | "yml" => Registry::parse(text, Path::new("registry.yaml"), actions::commands())
            .map(drop)
            .map_err(|it| it.to_string()),
        _ => return None,
    })
}

/// Each `biseo` command of a script, as its words.
fn commands(script: &str) -> Vec<Result<Vec<String>, String>> {
    let script = script.replace("\\\n", " ");
    let lines = script.lines().filter(|line| line.contains("biseo "));
    let in_line = |line: &str| {
        let opened =
            if line.contains("$(") { line.replace("$(", " ; ").replace(')', " ; ") } else { line.to_owned() };
        let Some(words) = shlex::split(&opened) else {
            return vec![Err(format!("{line}: a quote is left open"))];
        };
        let commands =
            words.split(|word| ["|", "||", "&&", "&", ";", ">", ">>", "<", "$"].contains(&word.as_str()));
        let commands = commands
            .map(|words| words.iter().skip_while(|word| word.contains('=')).cloned().collect::<Vec<_>>());
        commands.filter(|words| words.first().is_some_and(|program| program == "biseo")).map(Ok).collect()
    };
    lines.flat_map(in_line).collect()
}

fn parse(words: Vec<String>) -> Result<(), String> {
    match cli::grammar().try_get_matches_from(&words) {
        Err(error) if !matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => {
            Err(format!("{}: {}", words.join(" "), error.kind()))
        }
        _ => Ok(()),
    }
}

#[test]
fn every_toml_and_yaml_example_loads() {
    check_all(10, |page| page.blocks.iter().filter_map(|(language, text)| load(language, text)).collect());
    assert!(load("toml", "[voice]\nmodle = 'small'").unwrap().is_err());
    assert!(load("toml", "[permissions]\nprofile = 'trusted'").unwrap().is_ok());
    assert!(load("yaml", "routes:\n  - name: lost").unwrap().is_err());
}

#[test]
fn every_biseo_line_is_one_that_the_parser_takes() {
    check_all(10, |page| {
        let scripts =
            page.blocks.iter().filter(|(language, _)| ["sh", "bash", "console"].contains(&language.as_str()));
        scripts.flat_map(|(_, script)| commands(script)).map(|words| parse(words?)).collect()
    });
    let found = commands("A=$(biseo tasks --jsno) # biseo x\ncat a | B=1 biseo ask - > b");
    assert_eq!(
        found.into_iter().map(|words| parse(words.unwrap()).is_ok()).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn every_command_has_an_example_in_its_help_that_the_parser_takes() {
    let mut unseen = vec![cli::grammar()];
    while let Some(command) = unseen.pop() {
        let examples = commands(&command.get_after_help().map(ToString::to_string).unwrap_or_default());
        if command.has_subcommands() {
            unseen.extend(command.get_subcommands().cloned());
        } else {
            assert!(!examples.is_empty(), "{}", command.get_name());
            examples.into_iter().for_each(|words| parse(words.unwrap()).unwrap());
        }
    }
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    check_all(50, |page| {
        let follow = |link: &String| {
            let decoded = percent_encoding::percent_decode_str(link).decode_utf8_lossy();
            let (path, anchor) = decoded.split_once('#').unwrap_or((&decoded, ""));
            let file = if path.is_empty() { page.file.clone() } else { page.file.with_file_name(path) };
            let is_there = file.exists()
                && (anchor.is_empty() || Page::read(&file).anchors.iter().any(|it| it == anchor));
            is_there.ok_or(format!("{link} leads nowhere"))
        };
        page.links.iter().filter(|link| url::Url::parse(link).is_err()).map(follow).collect()
    });
}

#[test]
fn a_module_imports_only_from_those_after_it_in_the_code_map() {
    let (root, pattern) = (Path::new(env!("CARGO_MANIFEST_DIR")), |pattern| Regex::new(pattern).unwrap());
    let (in_map, import, word) =
        (pattern(r"`(\w+)(?:/|\.rs)`"), pattern(r"crate::(\w+|\{[^;]*)"), pattern(r"(?:^|[{,]\s*)(\w+)"));
    let page = fs::read_to_string(root.join("ARCHITECTURE.md")).unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| `")).filter_map(|row| row.split('|').nth(1));
    let map: Vec<&str> =
        rows.flat_map(|cell| in_map.captures_iter(cell)).map(|it| it.extract::<1>().1[0]).collect();
    let rank = |module: &str| map.iter().position(|known| *known == module);
    let (mut count, mut wrong) = (0, Vec::new());
    for file in walkdir::WalkDir::new(root.join("src")).into_iter().map(|file| file.unwrap().into_path()) {
        let path = file.strip_prefix(root.join("src")).unwrap().to_str().unwrap();
        if !path.ends_with(".rs") || path.ends_with("/tests.rs") || ["lib.rs", "main.rs"].contains(&path) {
            continue;
        }
        let own = rank(path.split(['/', '.']).next().unwrap());
        assert!(own.is_some(), "the code map has no place for {path}");
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for used in import.captures_iter(code) {
            for other in word.captures_iter(&used[1]).filter_map(|name| rank(&name[1])) {
                count += 1;
                wrong.extend((Some(other) < own).then(|| format!("{path} imports {}", map[other])));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(count >= 500, "only {count} were found");
}
