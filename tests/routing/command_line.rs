//! `biseo route` and `biseo project`, as the built program runs them.

use serde_json::json;

use super::{SAMPLE, write};
use crate::support::binary::Installed;

#[tokio::test]
async fn a_project_is_added_listed_routed_to_and_checked() {
    let biseo = Installed::with_config("");
    assert_eq!(biseo.json(&["route", "hello"]).await["targets"], json!(["main"]));
    write(&biseo.0.path().join("code/lab/.claude/commands/sensing.md"), "");
    write(&biseo.0.path().join("code/lab/.claude/commands/brief.md"), "");
    let added = biseo.run(&["project", "add", "code/lab", "--name", "trendlab"]).await;
    assert!(added.stdout.contains("Left out: /brief is one of biseo's own commands."), "{added:?}");
    assert!(std::fs::read_to_string(biseo.file("registry.yaml")).unwrap().contains("project: ~/code/lab\n"));
    assert_eq!(biseo.json(&["project", "list"]).await[0]["commands"], json!(["sensing"]));

    let routed = biseo.json(&["route", "ask trendlab to /brief me"]).await;
    assert_eq!((&routed["rule"], &routed["targets"]), (&json!(1), &json!(["trendlab"])));
    assert_eq!(routed["steps"], json!([{ "route": "trendlab", "command": "brief", "text": "me" }]));
    assert_eq!(biseo.json(&["route", "/brief"]).await["targets"], json!(["brief"]));

    assert_eq!(biseo.run(&["route", "--check"]).await.code, Some(0));
    std::fs::remove_dir_all(biseo.0.path().join("code")).unwrap();
    let checked = biseo.run(&["route", "--check"]).await;
    assert!(
        checked.code == Some(1) && checked.stdout.contains("trendlab: there is no folder"),
        "{checked:?}"
    );
}

#[tokio::test]
async fn route_reads_the_wiki_while_another_process_has_the_home() {
    let biseo = Installed::with_config("");
    write(&biseo.file("registry.yaml"), SAMPLE);
    let _held = biseo::config::Home::at(&biseo.file("")).unwrap().lock(false).unwrap();
    assert_eq!(biseo.json(&["route", "research heat pumps"]).await["targets"], json!(["scout"]));
    write(&biseo.file("memory/wiki/house.md"), "# Heat pumps\n");
    assert_eq!(biseo.json(&["route", "research heat pumps"]).await["targets"], json!(["librarian"]));
}

#[tokio::test]
async fn a_broken_registry_names_its_line() {
    let biseo = Installed::with_config("");
    write(&biseo.file("registry.yaml"), "routes:\n  - name: a\n    projcet: a\n");
    let ran = biseo.run(&["route", "hello"]).await;
    assert!(ran.code == Some(78) && ran.stderr.contains("registry.yaml, line 3, `projcet`"), "{ran:?}");
}
