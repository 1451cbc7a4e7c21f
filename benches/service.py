"""Times the release binary through each of its doors, on a new home and on one with ten years in it, beside Hermes Agent."""

import http.client
import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ten_years
from assistant import ROUNDS, Assistant, Figures, Hermes, milliseconds
from loopback import OWNER, TOKEN, Json, Model
from loopback_discord import Discord

NOTE = Path(__file__).parent.parent / "tests/fixtures/speech/dump-en.ogg"
DUMP = "I need to pay bill {} on Friday. We decided to keep server {}."
IN_CHAT = [
    *"/status /tasks /brief /wrap-up /weekly-review /sync /why /schedule /routine /agent /here /clear /stop".split(),
    *["/recall bicycle", "/recall 자전거를 샀다", "/recall meeting", "/recall lunch", "/recall lunch last week", "/forget bicycle"],
]
CHANGES = ["/task order toner {} tomorrow", "/remind Friday 9am call {}", "/remember locker {} is green", "/undo"]
ON_COMMAND_LINE = [
    *["status", "tasks", "recall bicycle", "ask /help", "route what is new", "when next Friday at 3pm", "agenda"],
    *["schedule list", "agent list", "agent activity worker", "token list"],
]
PAGES = ["/", "/work", "/messages", "/agents", "/agents/worker", "/jobs", "/memory?q=bicycle", "/cost"]
TRIES = ROUNDS // 4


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
        self.claude = os.environ.get("BISEO_TEST_CLAUDE")
        if self.claude:
            self.add_claude(self.claude)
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
        if self.claude:
            self.run("ask", "hi")
        ten_years.write_memory(self.home / "memory")
        ten_years.fill_database(self.home / "biseo.db")
        self.run("recall", "lunch")

    def measure_doors(self) -> Figures:
        """With Discord and the web's listener as well."""
        discord = Discord()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.configure(f"[discord]\ntoken = 'bench'\nowners = [{OWNER}]\napi_url = '{discord.url}'\n[web]\nlisten = '{address}'")
        self.start()
        found = {"Discord: `/help`": milliseconds([self.say("/help", on=discord) for _ in range(ROUNDS)])}
        for text in IN_CHAT + CHANGES:
            name = text.split()[0] if text in CHANGES else text
            for door, platform in (("Telegram", self.telegram), ("Discord", discord)):
                times = [self.say(text.replace("{}", f"{door[0]}{number}"), on=platform) for number in range(TRIES)]
                found[f"{door}: `{name}`"] = milliseconds(times)
        after_a_note = [self.say(text) for number in range(TRIES) for text in (f"/remember shelf {number} is red", "/recall bicycle")]
        found["Telegram: `/recall bicycle`, after a change"] = milliseconds(after_a_note[1::2])
        found["Telegram: a button"] = milliseconds([self.press("/tasks") for _ in range(TRIES)])
        for line in ON_COMMAND_LINE:
            found[f"`biseo {line}`"] = milliseconds([self.run(*line.split()) for _ in range(TRIES)])
        found |= self.measure_web(address)
        backup = str(self.folder / "backup.tar.gz")
        found["`biseo doctor`"] = milliseconds([self.run("doctor")])
        found["`biseo backup`"] = milliseconds([self.run("backup", backup)])
        found["Telegram: confirming `/forget`"] = milliseconds([self.press("/forget shelf 3")])
        self.stop()
        self.environment["BISEO_HOME"] = str(self.folder / "restored")
        return found | {"`biseo restore`": milliseconds([self.run("restore", backup)])}

    def press(self, text: str) -> float:
        """The first button of the answer to this."""
        self.say(text)
        self.telegram.drain()
        began = self.telegram.press()
        return self.telegram.reply() - began

    def measure_dumps(self) -> Figures:
        """With no model, so that it is biseo that sorts them."""
        config = self.home / "config.toml"
        whole = config.read_text()
        config.write_text(whole.partition("[claude]")[0])
        self.start()
        times = [self.say("/braindump " + DUMP.replace("{}", str(number))) for number in range(TRIES)]
        self.stop()
        config.write_text(whole)
        return {"Telegram: `/braindump`": milliseconds(times)}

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
            f"HTTP: `{tool}`": milliseconds([timed("/tools/invoke", bearer, {"tool": tool, "args": args}) for _ in range(TRIES)])
            for tool, args in calls.items()
        }
        code = json.loads(self.output("--json", "open"))["url"].split("?")[1]
        connection.request("POST", "/sign-in", code, {"Origin": f"http://{address}", "Content-Type": "application/x-www-form-urlencoded"})
        with connection.getresponse() as signed_in:
            cookie = {"Cookie": signed_in.headers["Set-Cookie"].split(";")[0]}
        return found | {f"Mission Control: `{page}`": milliseconds([timed(page, cookie) for _ in range(TRIES)]) for page in PAGES}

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
        found = {"Installed size": f"{os.path.getsize(self.binary) / 2**20:.1f} MiB"}
        found |= self.measure_idle()
        if self.claude:
            # Or else the first turn is shown those answers to /help.
            self.say("/clear")
            found |= self.measure_turns()
        if os.environ.get("BISEO_TEST_MODEL"):
            found["An 8.4 s voice dump, loading the model"] = milliseconds([self.speak()])
            found["The same with the model loaded"] = milliseconds([self.speak() for _ in range(3)])
            found["Memory with the speech model too"] = self.memory()
        if self.claude:
            found |= self.measure_beside_jobs()
            self.say("/stop")
            for number in range(24):
                self.run("schedule", "remove", f"slow{number}")
        self.stop()
        return found | self.measure_dumps() | self.measure_doors()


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
