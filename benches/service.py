"""Times the release binary through each of its doors, on a new home and on one with ten years in it, beside Hermes Agent."""

import http.client
import json
import os
import random
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from assistant import ROUNDS, Assistant, Figures, Hermes, milliseconds
from loopback import OWNER, TOKEN, Json, Model
from loopback_discord import Discord

NOTE = Path(__file__).parent.parent / "tests/fixtures/speech/dump-en.ogg"
DUMP = "I need to pay bill {} on Friday. We decided to keep server {}."
IN_CHAT = ["/status", "/tasks", "/brief", "/wrap-up", "/weekly-review", "/why", "/recall bicycle", "/recall lunch"]
CHANGES = ["/task order toner {} tomorrow", "/remind Friday 9am call {}", "/remember locker {} is green", "/braindump " + DUMP, "/undo"]
ON_COMMAND_LINE = ["status", "tasks", "recall bicycle", "ask /help", "route what is new", "when next Friday at 3pm", "agenda"]
PAGES = ["/", "/work", "/messages", "/agents", "/jobs", "/memory?q=bicycle", "/cost"]


class Biseo(Assistant):
    def __init__(self, binary: str, folder: Path) -> None:
        super().__init__(folder)
        self.binary, self.home = binary, folder / ".biseo"
        self.command, self.environment = [binary, "run"], {"HOME": str(folder), "PATH": "/usr/bin:/bin"}
        self.home.mkdir(0o700)
        (self.home / "config.toml").touch(0o600)
        # Nothing is pruned, so that the old home stays old.
        self.configure("timezone = 'Asia/Seoul'\nlanguage = 'en'\n[upkeep]\nkeep_days = 9999")
        self.configure(f"[telegram]\ntoken = '{TOKEN}'\nowners = [{OWNER}]\napi_url = '{self.telegram.url}'")
        if model := os.environ.get("BISEO_TEST_MODEL"):
            self.configure(f"[voice]\nmodel = '{model}'\nhub_url = 'http://127.0.0.1:9'")
        self.run("ask", "/task first")

    def configure(self, section: str) -> None:
        with open(self.home / "config.toml", "a") as config:
            print(section, file=config)

    def add_claude(self, claude: str) -> None:
        mock = {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": self.model.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        pairs = ", ".join(f"{name} = '{value}'" for name, value in (self.environment | mock).items())
        self.configure(f"[claude]\ncommand = '{claude}'\ninherit_env = false\nenv = {{ {pairs} }}")

    def output(self, *arguments: str) -> str:
        return subprocess.run([self.binary, *arguments], env=self.environment, check=True, capture_output=True, text=True).stdout

    def run(self, *arguments: str) -> float:
        began = time.perf_counter()
        self.output(*arguments)
        return time.perf_counter() - began

    def speak(self) -> float:
        self.telegram.file = NOTE.read_bytes()
        began = self.telegram.post(voice={"file_id": "note", "file_unique_id": "note", "duration": 10}, caption="/braindump")
        return self.telegram.reply("Filed") - began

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

    def measure_doors(self) -> Figures:
        """With Discord and the web's listener as well, and no model."""
        discord = Discord()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        before = (self.home / "config.toml").read_text()
        self.configure(f"[discord]\ntoken = 'bench'\nowners = [{OWNER}]\napi_url = '{discord.url}'\n[web]\nlisten = '{address}'")
        self.start()
        found = {"Discord: `/help`": milliseconds([self.say("/help", on=discord) for _ in range(ROUNDS)])}
        for text in IN_CHAT + CHANGES:
            name = text.split()[0] if text in CHANGES else text
            for door, platform in (("Telegram", self.telegram), ("Discord", discord)):
                times = [self.say(text.replace("{}", f"{door[0]}{number}"), on=platform) for number in range(ROUNDS // 4)]
                found[f"{door}: `{name}`"] = milliseconds(times)
        after_a_note = [self.say(text) for number in range(ROUNDS // 4) for text in (f"/remember shelf {number} is red", "/recall bicycle")]
        found["Telegram: `/recall bicycle`, after a change"] = milliseconds(after_a_note[1::2])
        for line in ON_COMMAND_LINE:
            found[f"`biseo {line}`"] = milliseconds([self.run(*line.split(" ", 1)) for _ in range(ROUNDS // 4)])
        found |= self.measure_web(address)
        found["`biseo doctor`"] = milliseconds([self.run("doctor")])
        found["`biseo backup`"] = milliseconds([self.run("backup", str(self.folder / "backup.tar.gz"))])
        self.stop()
        (self.home / "config.toml").write_text(before)
        return found

    def measure_web(self, address: str) -> Figures:
        connection = http.client.HTTPConnection(address)

        def timed(path: str, headers: dict[str, str], body: Json | None = None) -> float:
            began = time.perf_counter()
            connection.request("POST" if body else "GET", path, body and json.dumps(body).encode(), headers)
            response = connection.getresponse()
            assert response.read() and response.status == 200, (path, body, response.status)
            return time.perf_counter() - began

        bearer = {"Authorization": "Bearer " + self.output("token", "create", "bench", "--scope", "tasks,add_task,recall").strip()}
        calls: dict[str, Json] = {"tasks": {}, "add_task": {"text": "water the fern"}, "recall": {"text": "bicycle"}}
        found = {
            f"HTTP: `{tool}`": milliseconds([timed("/tools/invoke", bearer, {"tool": tool, "args": args}) for _ in range(ROUNDS // 4)])
            for tool, args in calls.items()
        }
        code = json.loads(self.output("--json", "open"))["url"].split("?")[1]
        connection.request("POST", "/sign-in", code, {"Origin": f"http://{address}", "Content-Type": "application/x-www-form-urlencoded"})
        with connection.getresponse() as signed_in:
            cookie = {"Cookie": signed_in.headers["Set-Cookie"].split(";")[0]}
        return found | {f"Mission Control: `{page}`": milliseconds([timed(page, cookie) for _ in range(ROUNDS // 4)]) for page in PAGES}

    def measure_beside_jobs(self) -> Figures:
        for number in range(24):
            self.run("schedule", "add", f"slow{number}", "--cron", "0 0 1 1 *", "--prompt", Model.SLOW)
        self.say("/clear")
        self.say("hi", "Understood")
        with sqlite3.connect(self.home / "biseo.db") as db:
            db.execute("UPDATE prompt_jobs SET job = json_set(job, '$.cron', '* * * * *')")
            db.execute("UPDATE due_times SET timing = '* * * * * Asia/Seoul', due = datetime('now', '-2 minutes') || '+00:00' WHERE job LIKE 'prompt:%'")
        self.say("/status")
        times = [self.say("hi", "Understood") for _ in range(ROUNDS)]
        assert db.execute("SELECT count(*) FROM runs WHERE ended_at IS NULL").fetchone()[0] >= 24
        return {"Warm chat turn, with 24 slow jobs due": milliseconds(times)}

    def measure(self) -> Figures:
        claude, found = os.environ.get("BISEO_TEST_CLAUDE"), {"Installed size": f"{os.path.getsize(self.binary) / 2**20:.1f} MiB"}
        without_claude = (self.home / "config.toml").read_text()
        if claude:
            self.add_claude(claude)
        found |= self.measure_idle()
        if claude:
            # Or else the first turn is shown those answers to /help.
            self.say("/clear")
            found |= self.measure_turns()
        if os.environ.get("BISEO_TEST_MODEL"):
            found["An 8.4 s voice dump, loading the model"] = milliseconds([self.speak()])
            found["The same with the model loaded"] = milliseconds([self.speak() for _ in range(3)])
            found["Memory with the speech model too"] = self.memory()
        if claude:
            found |= self.measure_beside_jobs()
            self.say("/stop")
            for number in range(24):
                self.run("schedule", "remove", f"slow{number}")
        self.stop()
        (self.home / "config.toml").write_text(without_claude)
        return found | self.measure_doors()


def main() -> None:
    binary, *chosen = sys.argv[1:]
    columns: dict[str, Figures] = {}
    for name in chosen or ["new", "old", "hermes"]:
        with tempfile.TemporaryDirectory() as folder:
            assistant = Hermes(Path(folder)) if name == "hermes" else Biseo(binary, Path(folder))
            if isinstance(assistant, Biseo) and name == "old":
                assistant.age()
            try:
                columns[name] = assistant.measure()
            finally:
                assistant.stop()
    print(f"| | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(column.get(row, '') for column in columns.values())} |")


if __name__ == "__main__":
    main()
