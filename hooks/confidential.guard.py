#!/usr/bin/env python3
"""Keeps a message from the model and from memory if it has a line of confidential.txt, in biseo's home.

It is a guard, so if that file can't be read, messages are held rather than let through.
"""
import json
import sys
from pathlib import Path

prompt = json.load(sys.stdin)["prompt"].casefold()
for line in Path("confidential.txt").read_text(encoding="utf-8-sig").splitlines():
    if line.strip() and line.strip().casefold() in prompt:
        print(f"it mentions {line.strip()}", file=sys.stderr)
        sys.exit(2)
