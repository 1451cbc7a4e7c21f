#!/usr/bin/env python3
"""Sends the agent back, once, when its answer won't fit a phone's screen."""
import json
import sys

LONGEST = 1200

turn = json.load(sys.stdin)
if len(turn["last_assistant_message"]) > LONGEST and not turn["stop_hook_active"]:
    print(json.dumps({"decision": "block", "reason": f"Say it in under {LONGEST} characters."}))
