"""What is measured of any assistant that answers on the loopback Telegram, and Hermes Agent as one."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from loopback import OWNER, TOKEN, Model, Platform, Telegram

ROUNDS = 40
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "biseo-bench"
PEER = ["hermes-agent==0.19.0", "python-telegram-bot[webhooks]==22.6"]
IDLE_SECONDS = 15

Figures = dict[str, str]


def milliseconds(times: list[float]) -> str:
    return f"{statistics.median(times) * 1000:.1f} ms"


class Assistant:
    command: list[str]
    environment: dict[str, str]

    def __init__(self, folder: Path) -> None:
        self.folder, self.telegram, self.model = folder, Telegram(), Model()

    def launch(self) -> None:
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(self.command, env=self.environment, cwd=self.folder, stdin=quiet, stdout=quiet, stderr=quiet)

    def start(self) -> float:
        """From starting the process to the answer to a message that is there for its first poll."""
        self.telegram.drain()
        began = self.telegram.post_when_polled(text="/help")
        self.launch()
        return self.telegram.reply("status") - began

    def stop(self) -> None:
        time.sleep(0.2)
        self.process.terminate()
        self.process.wait()

    def say(self, text: str, expecting: str = "", on: Platform | None = None) -> float:
        platform = on or self.telegram
        platform.drain()
        began = platform.post(text=text)
        return platform.reply(expecting) - began

    def chat(self) -> float:
        # Whatever it does after a turn is not held against the next.
        time.sleep(0.3)
        return self.say("hi", "Understood")

    def memory(self) -> str:
        """Resident, with its children's."""
        rows = [line.split() for line in subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True).splitlines()]
        family = {str(self.process.pid)}
        for _ in range(4):
            family |= {pid for pid, parent, _ in rows if parent in family}
        return f"{sum(int(size) for pid, _, size in rows if pid in family) / 1024:.1f} MiB"

    def busy(self) -> float:
        """Seconds on a core so far, by the threads that are alive. Only Linux tells."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def measure_idle(self) -> Figures:
        """Leaves it running."""
        starts = [self.start()]
        for _ in range(4):
            self.stop()
            starts.append(self.start())
        # Spare threads end meanwhile.
        time.sleep(12)
        before = self.busy()
        time.sleep(IDLE_SECONDS)
        return {
            "Start to first reply": milliseconds(starts),
            "Idle memory": self.memory(),
            "Idle share of a core": f"{(self.busy() - before) / IDLE_SECONDS:.3%}",
            "`/help`": milliseconds([self.say("/help") for _ in range(ROUNDS)]),
        }

    def measure_turns(self) -> Figures:
        first = self.chat()
        return {
            "First chat turn": milliseconds([first]),
            'Model request for "hi"': f"{max(self.model.sizes) / 1000:.1f} kB",
            "Warm chat turn": milliseconds([self.chat() for _ in range(ROUNDS)]),
            "Memory with a warm agent": self.memory(),
        }


class Hermes(Assistant):
    """At its quickest: it doesn't wait to batch messages, and whatever it would fetch from outside fails at once."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.venv = CACHE / "hermes"
        if not (self.venv / "bin/hermes").exists():
            subprocess.run([sys.executable, "-m", "venv", self.venv], check=True)
            subprocess.run([self.venv / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *PEER], check=True)
        (folder / ".hermes").mkdir()
        (folder / ".hermes/config.yaml").write_text(
            f"model: {{ provider: custom, default: bench, base_url: '{self.model.url}/v1', api_key: made-up, context_length: 200000 }}\n"
            "security: { allow_lazy_installs: false }\n"
            f"platforms: {{ telegram: {{ enabled: true, extra: {{ base_url: '{self.telegram.url}/bot' }} }} }}\n"
        )
        self.command = [str(self.venv / "bin/hermes"), "gateway", "run"]
        self.environment = {
            "HOME": str(folder),
            "PATH": str(self.venv / "bin"),
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "TELEGRAM_ALLOWED_USERS": str(OWNER),
            "TELEGRAM_HOME_CHANNEL": str(OWNER),
            "HERMES_TELEGRAM_TEXT_BATCH_DELAY_SECONDS": "0",
            "HERMES_TELEGRAM_DISABLE_FALLBACK_IPS": "1",
            "HTTPS_PROXY": "http://127.0.0.1:9",
            "NO_PROXY": "127.0.0.1,api.telegram.org",
        }

    def measure(self) -> Figures:
        size = subprocess.check_output(["du", "-sm", self.venv], text=True).split()[0]
        return {"Installed size": f"{size} MiB"} | self.measure_idle() | self.measure_turns()
