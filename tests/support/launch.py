"""Starts the program that a systemd unit or a launchd plist describes, and prints its process id."""

import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

file = Path(sys.argv[1])
if file.suffix == ".plist":
    job = plistlib.loads(file.read_bytes())
    assert job["RunAtLoad"] and job["KeepAlive"] and job["ProcessType"] == "Interactive" and job["Label"] == file.stem
    command, environment, home = job["ProgramArguments"], job["EnvironmentVariables"], file.parents[2]
else:
    unit = dict(line.split("=", 1) for line in file.read_text().replace("%%", "%").splitlines() if "=" in line)
    command, home = shlex.split(unit["ExecStart"]), file.parents[3]
    environment = dict(pair.split("=", 1) for pair in shlex.split(unit["Environment"]))
environment |= {"HOME": str(home), "BISEO_SUPERVISOR": "launchd" if file.suffix == ".plist" else "systemd"}
quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
print(subprocess.Popen(command, env=environment, cwd="/", **quiet).pid)
