use serde_json::Value;

use super::Desk;
use crate::support::outside_data;

#[tokio::test]
async fn outside_calendars_expand_as_another_implementation_has_them() {
    let Some(folder) = outside_data("ics") else { return };
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let (mut differences, mut compared) = (Vec::new(), 0);
    for (file, wanted) in expected.as_object().unwrap() {
        // In UTC, a floating time reads the same as it is written.
        let desk =
            Desk::in_zone("UTC", &format!("[[calendars]]\nname = 'Feed'\nics = {:?}", folder.join(file)));
        let day = |name: &str| &wanted[name].as_str().unwrap()[..10];
        let agenda = desk.agenda(day("from"), day("to")).await;
        assert_eq!(agenda.troubles, [], "{file}");
        let found = agenda.events.iter().map(|event| {
            let format = if event.all_day { "%F" } else { "%FT%T" };
            format!("{} {} {}", event.start.format(format), event.end.format(format), event.title)
        });
        let listed =
            wanted["occurrences"].as_array().unwrap().iter().filter(|one| one["status"] != "CANCELLED");
        let listed = listed.map(|one| {
            let [start, end, title] = ["start", "end", "summary"].map(|name| one[name].as_str().unwrap());
            format!("{} {} {}", start.trim_end_matches('Z'), end.trim_end_matches('Z'), title.trim())
        });
        let (mut found, mut listed): (Vec<_>, Vec<_>) = (found.collect(), listed.collect());
        found.sort();
        listed.sort();
        // This series at noon runs UNTIL a bare date. That day counts here; the other stops at its midnight.
        if file.ends_with("range_parameter.ics") {
            assert!(found.pop().unwrap().starts_with("2025-09-21"));
        }
        if found != listed {
            let first = found.iter().zip(&listed).find(|(ours, theirs)| ours != theirs);
            differences.push(format!("{file}: {} against {}, first {first:?}", found.len(), listed.len()));
        }
        compared += 1;
    }
    assert!(differences.is_empty() && compared > 0, "{}", differences.join("\n"));
}
