"""faster-whisper at its quickest: int8, resident, greedy, on every core, and told the language by each file's folder.

Run by voice.py inside its virtual environment, as `voice_peer.py MODEL FILE...`. Prints what `biseo --json transcribe` would.
"""

import json
import os
import sys
import time
from pathlib import Path

from faster_whisper import WhisperModel  # type: ignore[import-untyped, import-not-found, unused-ignore]

recogniser = WhisperModel(sys.argv[1], device="cpu", compute_type="int8", cpu_threads=os.cpu_count() or 1)
for name in sys.argv[2:]:
    start = time.monotonic()
    lazy, about = recogniser.transcribe(name, language=Path(name).parent.name, beam_size=1)
    heard = " ".join(part.text.strip() for part in lazy)
    print(json.dumps({"text": heard, "seconds": time.monotonic() - start, "audio_seconds": about.duration}))
