//! The memory folder and its index: hand edits, large vaults, and the command line.

use std::fs;

use biseo::memory::Memory;
use biseo::store::Store;
use unicode_normalization::UnicodeNormalization;

use crate::support::binary::Installed;

#[tokio::test]
async fn files_that_are_edited_renamed_or_deleted_by_hand_are_picked_up() {
    let folder = tempfile::tempdir().unwrap();
    let (memory, root) = (Memory::new(folder.path().into()), folder.path().to_owned());
    let work = move |db: &rusqlite::Connection| {
        let find = |query| -> Vec<String> {
            assert!(memory.refresh(db).unwrap());
            let found = Memory::search(db, query, None, 5).unwrap();
            found.iter().map(|found| format!("{}: {}", found.path, found.snippet)).collect()
        };
        let decomposed = |text: &str| text.nfd().collect::<String>();
        fs::write(
            root.join(decomposed("여행.md")),
            decomposed("\u{feff}# 가을\r\n\r\n속초는 오징어가 좋다\r\n"),
        )?;
        assert_eq!(find("속초"), ["여행.md: 속초는 오징어가 좋다"]);
        fs::rename(root.join(decomposed("여행.md")), root.join("trips.md"))?;
        assert_eq!(find("오징어"), ["trips.md: 속초는 오징어가 좋다"]);
        let changes = db.total_changes();
        find("속초");
        assert_eq!(db.total_changes(), changes, "nothing changed, so no file is indexed again");
        fs::remove_file(root.join("trips.md"))?;
        assert!(find("속초").is_empty());
        Ok(())
    };
    Store::open(":memory:".as_ref()).unwrap().write(work).await.unwrap();
}

#[tokio::test]
async fn a_large_page_is_indexed_in_slices_and_an_oversized_index_is_cut_with_a_note() {
    let folder = tempfile::tempdir().unwrap();
    let lines: String =
        (0..500).map(|number| format!("- item{number} {}\n", "padding ".repeat(60))).collect();
    fs::write(folder.path().join("MEMORY.md"), lines).unwrap();
    let memory = Memory::new(folder.path().into());
    let work = move |db: &rusqlite::Connection| {
        assert!(!memory.refresh(db)?);
        assert!(Memory::search(db, "item499", None, 5)?.is_empty());
        let view = memory.view(db, "what about item499?")?;
        assert!(view.index.len() < 17_000 && view.index.contains("over its budget"));
        assert!(view.passages.contains("item499") && !view.index.contains("item499"));
        Ok(())
    };
    Store::open(":memory:".as_ref()).unwrap().write(work).await.unwrap();
}

#[tokio::test]
async fn the_config_moves_the_folder_and_recall_reads_a_query_per_line() {
    let vault = tempfile::tempdir().unwrap();
    fs::write(vault.path().join("work.md"), "- 배포는 금요일에 하지 않는다\n- 회의록은 Notion에 둔다\n")
        .unwrap();
    let biseo = Installed::with_config(&format!("language = 'en'\n[memory]\npath = {:?}\n", vault.path()));
    biseo.run(&["ask", "/remember the ladder is in the shed"]).await;
    assert!(vault.path().join("wiki/facts.md").exists() && !biseo.file("memory").exists());
    let ran = biseo.run_with_input(&["--json", "recall", "-"], "배포\nnotion\n\nladders\n").await;
    let first = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()[0]["snippet"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    let found: Vec<String> = ran.stdout.lines().map(first).collect();
    assert_eq!(
        found,
        ["배포는 금요일에 하지 않는다", "회의록은 Notion에 둔다", "", "the ladder is in the shed"]
    );

    let ran = Installed::with_config("[memory]\npath = '..'\n").run(&["tasks"]).await;
    assert!(ran.code == Some(78) && ran.stderr.contains("memory.path"), "{}", ran.stderr);
}
