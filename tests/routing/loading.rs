//! Reading `registry.yaml` as people write it, and checking it.

use std::path::Path;

use biseo::routing::registry::{Registry, Target};

use super::{SAMPLE, registry, write};

fn mistake(yaml: &str) -> String {
    Registry::parse(yaml, Path::new("registry.yaml"), biseo::actions::commands()).unwrap_err().to_string()
}

#[test]
fn a_mistake_names_the_line_the_key_and_a_fix() {
    let cases = [
        ("    trigers: [x]", "line 4, `trigers`: there is no such key. Did you mean `triggers`?"),
        ("    topic: [x]", "line 4, `topic`: this belongs under a route's `when:`"),
        ("    when: { outptu: [x] }", "line 4, `outptu`: there is no such key. Did you mean `output`?"),
        ("    when: { wiki: yes }", "line 4, `wiki`: this should be `known` or `new`"),
        (
            "  - name: Lab\n    agent: b",
            "line 4, `name`: the route on line 2 is already called `Lab`. Rename",
        ),
        ("  - name: b", "line 4, `project`: this route leads nowhere. Add"),
        ("  - agent: b", "line 4, `name`: this route has none. Add"),
        ("  - name: main\n    agent: b", "line 4, `name`: `main` is the main agent"),
        ("    agent: b", "line 4, `agent`: this route already has `project`. Keep one"),
        ("    name: b", "line 4, `name`: it is given twice. Remove one"),
        (
            "    commands:\n      - a\n      - Wrap_Up",
            "line 6, `commands`: /Wrap_Up is one of biseo's own commands. Take it out",
        ),
        ("    commands: [a b]", "line 4, `commands`: \"a b\" is not one word"),
        (
            "  - name: b\n    action: braindmp",
            "line 5, `action`: there is no such action. Did you mean `braindump`?",
        ),
        (
            "  - name: b\n    agent: b\n    model: opus",
            "line 6, `model`: only a route with `project` takes this",
        ),
        ("    triggers: [a, \" ?\"]", "line 4, `triggers`: there is no word in this"),
        ("    triggers:\n      - a\n      -\n", "line 6, `triggers`: this is empty"),
        ("    triggers: a", "line 4, `triggers`: this should be a list"),
        ("    triggers:\n      - a: b", "line 5, `triggers`: this should be text"),
        ("    triggers:\n      - !deploy now", "line 5, `triggers`: this should be text"),
        ("\ttriggers: [a]", "line 4, `triggers`: it is indented with a tab. Use spaces"),
        ("    description: a: b", "line 4, `description`: "),
        ("    triggers:\u{a0}[a]", "line 4, `triggers`: it has a no-break space"),
        ("router: no", "line 4, `router`: this should be true, false, or { model: NAME }"),
    ];
    let cases = cases.map(|(rest, wanted)| {
        (mistake(&format!("routes:\n  - name: lab\n    project: lab\n{rest}\n")), wanted)
    });
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(said, wanted)| !said.starts_with(&format!("registry.yaml, {wanted}")))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn nothing_written_is_no_routes() {
    for yaml in [
        "",
        "\u{feff}",
        "# later\n",
        "---\n",
        "routes:\n",
        "routes: []",
        include_str!("../../config/registry.yaml"),
    ] {
        let registry = registry(yaml);
        assert!(registry.routes().is_empty() && registry.router_model.is_none(), "{yaml}");
    }
    assert!(
        Registry::load(Path::new("/no/such/registry.yaml"), biseo::actions::commands())
            .unwrap()
            .routes()
            .is_empty()
    );
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    assert_eq!(
        registry(&format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))).routes(),
        registry(SAMPLE).routes()
    );
    let loose = registry(
        "routes:\n- name: 007\n  project: ~/a/\n  commands: [/go]\n  triggers: [1.50, no, true]\n  examples:\n- {name: b, project: ./b}",
    );
    let [first, second] = loose.routes() else { panic!("{loose:?}") };
    assert_eq!(
        (&first.name[..], &first.commands[0][..], first.triggers.join(" ")),
        ("007", "go", "1.50 no true".into())
    );
    assert!(
        matches!(&first.target, Target::Project { dir, .. } if *dir == std::env::home_dir().unwrap().join("a"))
    );
    std::assert_matches!(&second.target, Target::Project { dir, .. } if dir.as_os_str() == "/owner/b");
}

#[test]
fn the_router_model_is_opus_unless_named() {
    for (yaml, model) in
        [("true", Some("opus")), ("{}", Some("opus")), ("{ model: haiku }", Some("haiku")), ("false", None)]
    {
        assert_eq!(registry(&format!("router: {yaml}")).router_model.as_deref(), model);
    }
}

#[test]
fn aliases_share_lists_but_cannot_blow_up() {
    let with = |words: usize, copies: usize| {
        let copies: String =
            (0..copies).map(|n| format!("- {{name: r{n}, agent: a, triggers: *words}}\n")).collect();
        format!("routes:\n- {{name: a, agent: a, triggers: &words [{}]}}\n{copies}", "word,".repeat(words))
    };
    assert_eq!(registry(&with(2, 1)).routes()[1].triggers, ["word", "word"]);
    assert!(mistake(&with(2000, 2000)).contains("Use fewer aliases"));
}

#[test]
fn every_example_in_the_docs_and_the_starter_loads_and_holds() {
    let blocks = include_str!("../../docs/routing.md").split("```yaml\n").skip(1);
    let mut examples: Vec<String> = blocks.map(|rest| rest.split("```").next().unwrap().to_owned()).collect();
    assert!(examples.len() >= 3);
    let starter =
        include_str!("../../config/registry.yaml").lines().skip_while(|line| !line.contains("- name:"));
    examples.push(format!(
        "routes:\n{}",
        starter.map_while(|line| line.strip_prefix('#')).collect::<Vec<_>>().join("\n")
    ));
    for yaml in examples {
        let registry = registry(&yaml);
        assert!(!registry.routes().is_empty());
        assert_eq!(
            registry.check().iter().find(|found| !found.problem.starts_with("there is no folder")),
            None
        );
    }
}

#[test]
fn a_check_finds_what_loads_but_will_not_work() {
    let home = tempfile::tempdir().unwrap();
    write(&home.path().join("lab/.claude/commands/sensing.md"), "");
    let yaml = "routes:
        - { name: lab, project: lab, commands: [sensing, sensng], triggers: [trend report], examples: [/sensing, hello] }
        - { name: any, project: gone, triggers: [report] }
        - { name: old, agent: a, triggers: [research], when: { wiki: known }, examples: [research tents] }
        - { name: new, agent: b, triggers: [research], when: { wiki: new }, examples: [research tents] }";
    let problems = Registry::parse(yaml, &home.path().join("registry.yaml"), biseo::actions::commands())
        .unwrap()
        .check();
    let said: Vec<String> =
        problems.iter().map(|it| it.to_string().replace(home.path().to_str().unwrap(), "HOME")).collect();
    let wanted = [
        "line 2, lab: HOME/lab has no command or skill /sensng. Did you mean /sensing?",
        "line 2, lab: the example \"hello\" goes to main (rule 9, no route matches)",
        "line 2, lab: the trigger \"trend report\" is shadowed by any's \"report\". Reword one, or tell them apart with `when`",
        "line 3, any: there is no folder HOME/gone",
    ];
    assert_eq!(said, wanted);
}
