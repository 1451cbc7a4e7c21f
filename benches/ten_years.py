"""Ages a home by ten years, as if nothing had ever been pruned. Its first task and its first turn are the patterns."""

import json
import random
import sqlite3
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

from loopback import OWNER

DAYS, ENTRIES = 3650, 50_000
# Of every hundred entries. The rest are in the diary.
PAGES = ["wiki/facts"] * 8 + ["wiki/notes"] * 4 + ["wiki/ideas"] * 2 + ["wiki/decisions"] * 2 + ["wiki/people/{}"] * 4
INDEX_BYTES = 16_000


def write_memory(folder: Path) -> None:
    """Half in Korean, in made-up words as unevenly frequent as real ones. Each holds "lunch", and a tenth "meeting"."""
    chance, first = random.Random(7), date.today() - timedelta(days=DAYS)
    english = ["".join(chance.choices("abdeghiklmnoprstu", k=6)) for _ in range(6000)]
    korean = ["".join(chr(0xAC00 + 28 * chance.randrange(399)) for _ in range(3)) for _ in range(6000)]
    pages: dict[str, list[str]] = defaultdict(list)
    index: list[str] = []
    for number in range(ENTRIES):
        day, words = first + timedelta(days=number * DAYS // ENTRIES), chance.choice([english, korean])
        text = " ".join(words[int(6000 ** chance.random()) - 1] for _ in range(12)) + (" lunch" if number % 10 else " lunch meeting")
        page = PAGES[number % 100].format(chance.choice(english[:200]).title()) if number % 100 < len(PAGES) else f"diary/{day}"
        block = f"^{chance.getrandbits(40):010x}"
        pages[page].append(f"- {day} 09:00 · typed · {text} {block}\n")
        if page == "wiki/facts":
            index.append(f"- {text} [[{page}#{block}|→]] {block}\n")
    while len("".join(pages["MEMORY"] + index[-1:]).encode()) < INDEX_BYTES:
        pages["MEMORY"].insert(0, index.pop())
    pages["wiki/earlier"] = index
    for page, lines in pages.items():
        (folder / page).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{page}.md").write_text(f"# {Path(page).name}\n\n" + "".join(lines))


def fill_database(file: Path) -> None:
    """500,000 events and their replies, 100,000 runs if there has been one, and 20,000 tasks of which 100 are open."""
    when = f"datetime('now', '-' || ({DAYS} - n * {DAYS} / $count) || ' days', '-1 day') || '+00:00'"
    chat = "'" + json.dumps({"platform": "telegram", "chat": str(OWNER)}, separators=(",", ":")) + "'"
    db = sqlite3.connect(file)
    for table, count, changed in [
        ("inbox", 500_000, {"key": "'old:' || n", "address": chat, "sent_at": when, "received_at": when, "ended_at": when}),
        ("outbox", 500_000, {"token": "'old' || n", "event": "n + 1", "address": chat, "created_at": when}),
        ("sessions", 5_000, {"address": "NULL", "used_at": when}),
        ("runs", 100_000, {"event": "n * 5", "session": "n / 20 + 1", "queued_at": when, "started_at": when, "ended_at": when}),
        ("changes", 10_000, {"undone": "1"}),
        ("tasks", 20_000, {"state": "iif(n > 19900, 'open', 'done')", "created_at": when, "closed_at": f"iif(n > 19900, NULL, {when})"}),
    ]:
        columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "id"]
        values = ", ".join(changed.get(column, f"t.{column}") for column in columns)
        numbers = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $count)"
        db.execute(f"{numbers} INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM numbers, {table} t WHERE t.id = 1", {"count": count})
    db.execute("INSERT INTO deliveries SELECT id, 0, 'old' || id FROM outbox")
    db.commit()
    db.close()
