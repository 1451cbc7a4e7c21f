"""Folders of recordings with transcripts, and voice notes made by joining them.

A folder holds LANGUAGE/NAME.EXT, with what was said in LANGUAGE/NAME.txt. A folder of clips may also hold noise/*.
"""

from __future__ import annotations

import math
import random
import subprocess
from array import array
from dataclasses import dataclass
from pathlib import Path

RATE = 16_000
# Seconds in a note, and how many such notes a language gets in each part.
LENGTHS = {4: 8, 10: 5, 25: 3, 90: 1}
NOISE_BELOW_SPEECH_DB = 15


@dataclass(frozen=True)
class Recording:
    path: Path
    language: str
    said: str


def recordings(folder: Path) -> list[Recording]:
    sounds = [path for path in sorted(folder.glob("*/*")) if path.suffix != ".txt" and path.with_suffix(".txt").exists()]
    if not sounds:
        raise SystemExit(f"{folder} has no recordings: it needs files such as en/note.ogg, each with its en/note.txt")
    return [Recording(path, path.parent.name, path.with_suffix(".txt").read_text("utf-8").strip()) for path in sounds]


def nearest_length(seconds: float) -> int:
    return min(LENGTHS, key=lambda length: abs(math.log(max(seconds, 0.1) / length)))


def ffmpeg(*arguments: str | Path, given: bytes = b"") -> bytes:
    return subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments], input=given, stdout=subprocess.PIPE, check=True).stdout


def decode(path: Path) -> list[float]:
    """Samples at one loudness, as if the clips came from one microphone."""
    samples = array("f", ffmpeg("-i", path, "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"))
    gain = 0.05 / math.sqrt(sum(sample * sample for sample in samples) / len(samples) + 1e-12)
    return [sample * gain for sample in samples]


def make_notes(clips: Path, target: Path) -> None:
    """Writes target/choose and target/report, which share no clip. Every other note has noise under it."""
    everything = recordings(clips)
    sound = {clip: decode(clip.path) for clip in everything}
    noises = [decode(path) for path in sorted(clips.glob("noise/*"))]
    noise_gain = 10 ** (-NOISE_BELOW_SPEECH_DB / 20)
    dice = random.Random(0)
    for language in sorted({clip.language for clip in everything}):
        by_length = sorted((clip for clip in everything if clip.language == language), key=lambda clip: len(sound[clip]))
        for part, pool in (("choose", by_length[::2]), ("report", by_length[1::2])):
            folder = target / part / language
            folder.mkdir(parents=True, exist_ok=True)
            for length, count in LENGTHS.items():
                fitting = [clip for clip in pool if len(sound[clip]) < 1.5 * length * RATE]
                deck: list[Recording] = []
                for number in range(min(count, len(fitting))):
                    samples: list[float] = []
                    said: list[str] = []
                    while True:
                        deck = deck or dice.sample(fitting, len(fitting))
                        if said and len(samples) + len(sound[deck[-1]]) / 2 > length * RATE:
                            break
                        clip = deck.pop()
                        samples += sound[clip] + [0.0] * int(dice.uniform(0.2, 0.7) * RATE)
                        said.append(clip.said)
                    name = f"{length:02}s-{number}"
                    if noises and number % 2:
                        noise = noises[number // 2 % len(noises)]
                        samples = [sample + noise_gain * noise[at % len(noise)] for at, sample in enumerate(samples)]
                        name += "-noisy"
                    source = ("-f", "f32le", "-ar", str(RATE), "-i", "-")
                    opus = ("-ar", "48000", "-c:a", "libopus", "-b:a", "32k", "-compression_level", "3")
                    ffmpeg(*source, *opus, folder / f"{name}.ogg", given=array("f", samples).tobytes())
                    (folder / f"{name}.txt").write_text(" ".join(said) + "\n", "utf-8")
