#!/usr/bin/env python3
"""Rewrites your own shorthand before it is routed, and answers "ping" without a model."""
import json
import sys

SHORTCUTS = {"t": "/task", "r": "/remind", "gm": "/brief", "ㅎㅇ": "/brief"}

message = json.load(sys.stdin)
first, _, rest = message["prompt"].partition(" ")
if message["forwarded"]:
    pass
elif message["prompt"].lower() == "ping":
    print(json.dumps({"hookSpecificOutput": {"answer": "pong"}}))
elif first.lower() in SHORTCUTS:
    print(json.dumps({"hookSpecificOutput": {"updatedPrompt": f"{SHORTCUTS[first.lower()]} {rest}"}}))
