//! Adding a project changes its own route, and nothing else that the owner wrote.

use std::fs;

use biseo::routing::registry::{Added, Registry, add_project};

use super::write;

struct Desk(tempfile::TempDir);

impl Desk {
    /// With a project `lab` that has the commands `a` and `c`.
    fn new(registry: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("registry.yaml", registry);
        desk.write("lab/.claude/commands/a.md", "");
        desk.write("lab/.claude/commands/c.md", "");
        desk
    }

    fn write(&self, path: &str, text: &str) {
        write(&self.0.path().join(path), text);
    }

    fn add(&self, name: Option<&str>) -> anyhow::Result<Added> {
        add_project(
            &self.0.path().join("registry.yaml"),
            &self.0.path().join("lab"),
            name,
            biseo::actions::commands(),
        )
    }

    /// With `DIR` for the project's full path.
    fn registry(&self) -> String {
        let text = fs::read_to_string(self.0.path().join("registry.yaml")).unwrap();
        regex::Regex::new(r#""?[~/]\S*/lab"?"#).unwrap().replace_all(&text, "DIR").into_owned()
    }
}

#[test]
fn commands_skills_and_agents_are_found() {
    let desk = Desk::new("");
    desk.write("lab/.claude/commands/report/weekly.md", "");
    desk.write("lab/.claude/commands/status.md", "");
    desk.write("lab/.claude/commands/notes.txt", "");
    desk.write("lab/.claude/skills/deck/SKILL.md", "---\ndescription: slides: fast\n---\n");
    desk.write("lab/.claude/skills/deck/reference.md", "");
    desk.write("lab/.claude/skills/style/SKILL.md", "---\r\nuser-invocable: false\r\n---\r\n");
    desk.write("lab/.claude/agents/one.md", "---\nname: scout\ndescription: use when: lost\n---\n");
    let added = desk.add(None).unwrap();
    assert_eq!(added.left_out, ["/status is one of biseo's own commands"]);
    let route = "  - name: lab\n    project: DIR\n    commands: [a, c, deck, \"report:weekly\"]\n    subagents: [scout]\n";
    let wanted = format!("{}{route}", include_str!("../../config/registry.yaml"));
    assert_eq!(desk.registry(), wanted);
    assert!(!desk.add(None).unwrap().is_new);
    assert_eq!(desk.registry(), wanted);
}

#[test]
fn the_owners_comments_and_layout_stay() {
    const NEW: &str = "  - name: lab\n    project: DIR\n    commands: [a, c]\n";
    let cases = [
        ("router: true # 비싼 모델", "router: true # 비싼 모델\nroutes:\nNEW"),
        ("routes: [] # none yet\nrouter: true\n", "routes: # none yet\nNEWrouter: true\n"),
        (
            "routes:\n  - name: x # 하나\n    agent: x\n    # triggers: [y]\n\n# The model\nrouter: true\n",
            "routes:\n  - name: x # 하나\n    agent: x\n    # triggers: [y]\nNEW\n# The model\nrouter: true\n",
        ),
        (
            "routes:\n- {name: x, agent: x}",
            "routes:\n- {name: x, agent: x}\n- name: lab\n  project: DIR\n  commands: [a, c]\n",
        ),
        (
            "# 내 것\nroutes:\n- name: mine\n  commands: [\"b\", a, z] # 둘\n  project: lab\n  triggers: [x]\n",
            "# 내 것\nroutes:\n- name: mine\n  commands: [a, c] # 둘\n  project: lab\n  triggers: [x]\n",
        ),
        (
            "routes:\n- name: lab\n  project: lab\n  commands:\n    - y\n    - a # daily\n    - z # old\n  label: L\n",
            "routes:\n- name: lab\n  project: lab\n  commands:\n    - a # daily\n    # old\n    - c\n  label: L\n",
        ),
        (
            "routes:\n- name: lab\n  project: lab # here\n",
            "routes:\n- name: lab\n  project: lab # here\n  commands: [a, c]\n",
        ),
        (
            "routes:\n- name: lab\n  commands: [] # soon\n  project: lab\n",
            "routes:\n- name: lab\n  commands: [a, c] # soon\n  project: lab\n",
        ),
        (
            "routes:\n- { name: lab, project: lab }\n",
            "routes:\n- { name: lab, project: lab, commands: [a, c] }\n",
        ),
    ];
    for (before, after) in cases {
        for saved in
            [|text: &str| text.to_owned(), |text: &str| format!("\u{feff}#\n{text}").replace('\n', "\r\n")]
        {
            let desk = Desk::new(&saved(before));
            desk.add(None).unwrap_or_else(|error| panic!("{before}: {error}"));
            assert_eq!(desk.registry(), saved(&after.replace("NEW", NEW)));
        }
    }
}

#[test]
fn what_cannot_be_done_changes_nothing() {
    let cases = [
        ("routes:\n- name: x\n", None, "line 2"),
        ("routes:\n- {name: lab, agent: x}\n", None, "leads somewhere else"),
        ("routes:\n", Some("main"), "can't be called \"main\", so nothing was changed"),
        (
            "routes:\n- {name: x, agent: x, commands: &all [a]}\n- {name: lab, project: lab, commands: *all}\n",
            None,
            "by hand",
        ),
    ];
    for (yaml, name, wanted) in cases {
        let desk = Desk::new(yaml);
        let error = desk.add(name).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
        assert_eq!(desk.registry(), yaml);
    }
}

#[test]
fn projects_added_at_once_all_arrive() {
    let desk = Desk::new("");
    std::thread::scope(|scope| {
        for name in ["one", "둘", "a: b", "null"] {
            scope.spawn(|| desk.add(Some(name)).unwrap());
        }
    });
    assert_eq!(
        Registry::load(&desk.0.path().join("registry.yaml"), biseo::actions::commands())
            .unwrap()
            .routes()
            .len(),
        4
    );
}
