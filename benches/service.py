"""Times the release binary from a Telegram update to its reply, on a new home and on one with ten years in it."""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from loopback import OWNER, TOKEN, Model, Telegram

ROUNDS = 40
NOTE = Path(__file__).parent.parent / "tests/fixtures/speech/dump-en.ogg"


class Biseo:
    def __init__(self, binary: str, folder: Path) -> None:
        self.binary, self.folder, self.home = binary, folder, folder / ".biseo"
        self.telegram, self.model = Telegram(), Model()
        self.environment = {"HOME": str(folder), "PATH": "/usr/bin:/bin"}
        self.home.mkdir()
        config = f"timezone = 'Asia/Seoul'\nlanguage = 'en'\n[telegram]\ntoken = '{TOKEN}'\nowners = [{OWNER}]\napi_url = '{self.telegram.url}'\n"
        if model := os.environ.get("BISEO_TEST_MODEL"):
            config += f"[voice]\nmodel = '{model}'\nhub_url = 'http://127.0.0.1:9'\n"
        if claude := os.environ.get("BISEO_TEST_CLAUDE"):
            mock = {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": self.model.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
            pairs = ", ".join(f"{name} = '{value}'" for name, value in (self.environment | mock).items())
            config += f"[claude]\ncommand = '{claude}'\ninherit_env = false\nenv = {{ {pairs} }}\n"
        (self.home / "config.toml").write_text(config)
        self.run("ask", "/task first")

    def run(self, *arguments: str) -> float:
        began = time.perf_counter()
        subprocess.run([self.binary, *arguments], env=self.environment, check=True, capture_output=True)
        return time.perf_counter() - began

    def start(self) -> float:
        began = self.telegram.post(text="/help")
        self.process = subprocess.Popen([self.binary, "run"], env=self.environment, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return self.telegram.reply("/tasks") - began

    def stop(self) -> None:
        time.sleep(0.1)
        self.process.terminate()
        self.process.wait()

    def say(self, text: str, expecting: str = "") -> float:
        time.sleep(0.03)
        while not self.telegram.sent.empty():
            self.telegram.sent.get()
        began = self.telegram.post(text=text)
        return self.telegram.reply(expecting) - began

    def speak(self) -> float:
        self.telegram.file = NOTE.read_bytes()
        began = self.telegram.post(voice={"file_id": "note", "file_unique_id": "note", "duration": 10}, caption="/braindump")
        return self.telegram.reply("Filed") - began

    def memory(self) -> float:
        """Resident MiB, with its children's."""
        rows = [line.split() for line in subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True).splitlines()]
        family = {str(self.process.pid)}
        for _ in range(4):
            family |= {pid for pid, parent, _ in rows if parent in family}
        return sum(int(size) for pid, _, size in rows if pid in family) / 1024

    def busy(self) -> float:
        """Seconds on a core so far, by living and ended threads, or NaN where there is no /proc."""
        stat = Path(f"/proc/{self.process.pid}/stat")
        return sum(map(int, stat.read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK") if stat.exists() else float("nan")

    def age(self) -> None:
        """500,000 events, 50,000 memory entries, and 20,000 tasks of which 100 are open."""
        chance, first = random.Random(7), date.today() - timedelta(days=3650)
        words = ["".join(chance.choices("abdeghiklmnoprstu", k=6)) for _ in range(6000)]
        (self.home / "memory/diary").mkdir(parents=True, exist_ok=True)
        for day in (first + timedelta(days=number) for number in range(3650)):
            lines = (f"- {day} 09:00 · typed · {' '.join(chance.choices(words, k=12))} lunch ^{chance.getrandbits(40):010x}\n" for _ in range(14))
            (self.home / f"memory/diary/{day}.md").write_text(f"# Diary {day}\n\n" + "".join(lines))
        with sqlite3.connect(self.home / "biseo.db") as db:
            when = "datetime('now', '-' || (3650 - n * 3650 / {count}) || ' days', '-1 day') || '+00:00'"
            chat = "'" + json.dumps({"platform": "telegram", "chat": str(OWNER)}, separators=(",", ":")) + "'"
            for table, count, changed in [
                ("inbox", 500_000, {"key": "'old:' || n", "address": chat, "sent_at": when, "received_at": when, "ended_at": when}),
                ("outbox", 500_000, {"token": "'old' || n", "event": "n + 1", "address": chat, "created_at": when}),
                ("tasks", 20_000, {"state": "iif(n > 19900, 'open', 'done')", "created_at": when, "closed_at": f"iif(n > 19900, NULL, {when})"}),
            ]:
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "id"]
                values = ", ".join(changed.get(column, f"t.{column}").replace("{count}", str(count)) for column in columns)
                numbers = f"WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"
                db.execute(f"{numbers} INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM numbers, {table} t WHERE t.id = 1")
        db.close()
        self.run("recall", "lunch")


def milliseconds(times: list[float]) -> str:
    return f"{statistics.median(times) * 1000:.1f} ms"


def measure(biseo: Biseo) -> dict[str, str]:
    starts = [biseo.start()]
    for _ in range(4):
        biseo.stop()
        starts.append(biseo.start())
    try:
        found = {"start to first reply": milliseconds(starts)}
        time.sleep(2)
        before = biseo.busy()
        time.sleep(8)
        found |= {"idle memory": f"{biseo.memory():.1f} MiB", "idle processor": f"{(biseo.busy() - before) / 8:.1%}"}
        for text in ("/help", "/status", "/tasks", "/brief", "/recall bicycle", "/recall lunch", "/why", "/task order toner {} tomorrow", "/remember locker {} is green"):
            found[f"`{text.replace(' {}', '')}`"] = milliseconds([biseo.say(text.format(round)) for round in range(ROUNDS)])
        found["`biseo tasks`"] = milliseconds([biseo.run("tasks") for _ in range(10)])
        if os.environ.get("BISEO_TEST_CLAUDE"):
            found["first chat turn"] = milliseconds([biseo.say("hi", "Understood")])
            found['model request for "hi"'] = f"{biseo.model.sizes[0] / 1000:.1f} kB"
            found["warm chat turn"] = milliseconds([biseo.say("hi", "Understood") for _ in range(ROUNDS)])
            found["memory with a warm agent"] = f"{biseo.memory():.0f} MiB"
        if os.environ.get("BISEO_TEST_MODEL"):
            found["first voice dump"] = milliseconds([biseo.speak()])
            found["voice dump"] = milliseconds([biseo.speak() for _ in range(3)])
            found["memory with the speech model too"] = f"{biseo.memory():.0f} MiB"
        if os.environ.get("BISEO_TEST_CLAUDE"):
            for number in range(24):
                biseo.run("schedule", "add", f"slow{number}", "--cron", "0 0 1 1 *", "--prompt", Model.SLOW)
            biseo.say("/clear")
            biseo.say("hi", "Understood")
            with sqlite3.connect(biseo.home / "biseo.db") as db:
                db.execute("UPDATE prompt_jobs SET job = json_set(job, '$.cron', '* * * * *')")
                db.execute("UPDATE due_times SET timing = '* * * * * Asia/Seoul', due = datetime('now', '-2 minutes') || '+00:00' WHERE job LIKE 'prompt:%'")
            biseo.say("/status")
            found["warm chat turn, 24 slow jobs due"] = milliseconds([biseo.say("hi", "Understood") for _ in range(ROUNDS)])
            assert db.execute("SELECT count(*) FROM runs WHERE ended_at IS NULL").fetchone()[0] >= 24
        return found
    finally:
        biseo.stop()


def main() -> None:
    columns: list[dict[str, str]] = []
    for is_old in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            biseo = Biseo(sys.argv[1], Path(folder))
            if is_old:
                biseo.age()
            columns.append(measure(biseo))
    print("| | new home | ten years |\n|---|---|---|")
    for name, value in columns[0].items():
        print(f"| {name} | {value} | {columns[1][name]} |")
    print(f"\nThe binary is {os.path.getsize(sys.argv[1]) / 2**20:.1f} MiB.")


if __name__ == "__main__":
    main()
