#!/usr/bin/env python3
"""Speed and error of `biseo transcribe` beside faster-whisper and, when it is on PATH, whisper-cli.

DIR holds LANGUAGE/NAME.EXT, with what was said in LANGUAGE/NAME.txt: ko/memo.ogg and ko/memo.txt.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from assistant import CACHE
from voice_notes import RATE, Recording, ffmpeg, make_notes, nearest_length, recordings

HERE = Path(__file__).resolve().parent
PEER = "faster-whisper==1.2.1"
# The peer can't open a file with PyAV 19.
PEER_NEEDS = "av<19"
SCORED_BY_CHARACTER = {"ko", "ja", "zh", "yue", "th"}


@dataclass(frozen=True)
class Heard:
    note: Recording
    text: str
    seconds: float
    audio_seconds: float


def units(text: str, language: str) -> list[str]:
    """Words, or characters where spacing is loose, without case or punctuation."""
    text = unicodedata.normalize("NFKC", text).lower().replace("'", "").replace("’", "")
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    return list("".join(words)) if language in SCORED_BY_CHARACTER else words


def mistakes(heard: Heard) -> int:
    """The edit distance from what was said."""
    written = units(heard.text, heard.note.language)
    row = list(range(len(written) + 1))
    for said in units(heard.note.said, heard.note.language):
        above, row = row, [row[0] + 1]
        for at, unit in enumerate(written):
            row.append(min(above[at] + (unit != said), above[at + 1] + 1, row[at] + 1))
    return row[-1]


def is_cut_short(heard: Heard) -> bool:
    """Whether four words or eight characters in a row are missing, anywhere in the note."""
    language = heard.note.language
    changes = SequenceMatcher(None, units(heard.note.said, language), units(heard.text, language), False).get_opcodes()
    missing = max(((end - start) - (to - since) for _, start, end, since, to in changes), default=0)
    return missing >= (8 if language in SCORED_BY_CHARACTER else 4)


def resident(command: list[str | Path], notes: list[Recording]) -> list[Heard]:
    """Runs a program that loads its model once and prints a line of JSON for each file. One extra note warms it up."""
    files = [note.path for note in [min(notes, key=lambda note: len(note.said)), *notes]]
    run = subprocess.run([*command, *files], stdout=subprocess.PIPE, env={**os.environ, "BISEO_HOME": str(CACHE / "home")})
    if run.returncode:
        failures = [line for line in run.stdout.decode().splitlines() if '"error"' in line]
        raise SystemExit("\n".join([*failures, f"{command[0]} failed. If a model can't be fetched, see --help."]))
    lines = [json.loads(line) for line in run.stdout.splitlines()[1:]]
    return [Heard(note, line["text"], line["seconds"], line["audio_seconds"]) for note, line in zip(notes, lines)]


def faster_whisper(model: str, notes: list[Recording]) -> list[Heard]:
    python = CACHE / "venv/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", PEER, PEER_NEEDS], check=True)
    return resident([python, HERE / "voice_peer.py", model], notes)


def whisper_cli(model: Path, note: Recording) -> Heard:
    """As a chat hook would run it: ffmpeg, then a fresh process that finds the language."""
    with tempfile.TemporaryDirectory() as folder:
        wav, start = Path(folder) / "note.wav", time.monotonic()
        ffmpeg("-i", note.path, "-ac", "1", "-ar", str(RATE), wav)
        options = ["--language", "auto", "--threads", str(os.cpu_count()), "--no-prints", "--output-txt"]
        subprocess.run(["whisper-cli", "--model", model, *options, wav], capture_output=True, check=True)
        seconds = time.monotonic() - start
        return Heard(note, Path(f"{wav}.txt").read_text("utf-8", "replace"), seconds, wav.stat().st_size / 2 / RATE)


def print_table(results: dict[str, list[Heard]]) -> None:
    """The first program is the one that the others are compared with."""
    ours, *others = results
    groups: dict[tuple[str, str], list[int]] = {}
    for at, heard in enumerate(results[ours]):
        for length in (f"{nearest_length(heard.audio_seconds):2} s", "all"):
            groups.setdefault((heard.note.language, length), []).append(at)
    head = ["Notes", "Count", "Mean length", *(f"{name}: time, error, cut short" for name in results)]
    head += [f"Times as fast as {name}" for name in others]
    print("| " + " | ".join(head) + " |\n" + "|---" * len(head) + "|")
    for (language, length), members in sorted(groups.items()):
        rows = {name: [heard[at] for at in members] for name, heard in results.items()}
        took = {name: sum(heard.seconds for heard in row) / len(row) for name, row in rows.items()}
        said = max(1, sum(len(units(heard.note.said, language)) for heard in rows[ours]))
        audio = sum(heard.audio_seconds for heard in rows[ours]) / len(members)
        cells = [f"{language} {length.strip()}", str(len(members)), f"{audio:.1f} s"]
        for name, row in rows.items():
            cells.append(f"{took[name]:.2f} s, {sum(map(mistakes, row)) / said:.1%}, {sum(map(is_cut_short, row))}")
        print("| " + " | ".join(cells + [f"{took[name] / took[ours]:.1f}" for name in others]) + " |")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench voice", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--join", type=Path, metavar="CLIPS", help="only make DIR/choose and DIR/report from CLIPS")
    parser.add_argument("--biseo", type=Path, help="the program to time; by default a release build of this checkout")
    parser.add_argument("--name", action="append", default=[], help="a name to prime biseo with; may be repeated")
    parser.add_argument("--peer-model", default="small", help="a CTranslate2 model folder, if small can't be fetched")
    parser.add_argument("--cli-model", type=Path, help="a ggml file for whisper-cli; by default biseo's own")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write every transcript and time as JSON")
    options = parser.parse_args()
    if options.join:
        return make_notes(options.join, options.folder)

    notes = recordings(options.folder)
    if not options.biseo:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=HERE.parent, check=True)
    biseo = options.biseo or HERE.parent / os.environ.get("CARGO_TARGET_DIR", "target") / "release/biseo"
    names = [word for name in options.name for word in ("--name", name)]
    results = {"biseo": resident([biseo, "--json", "transcribe", *names], notes)}
    results["faster-whisper"] = faster_whisper(options.peer_model, notes)
    if shutil.which("whisper-cli"):
        model = options.cli_model or next((CACHE / "home/models").glob("small*.bin"))
        results["whisper-cli"] = [whisper_cli(model, note) for note in notes]
    if options.save:
        options.save.write_text(json.dumps(results, indent=1, default=lambda item: getattr(item, "__dict__", str(item))))
    print(f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, {PEER}\n")
    print_table(results)


if __name__ == "__main__":
    main()
