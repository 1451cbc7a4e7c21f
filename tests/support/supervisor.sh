#!/bin/sh
# Stands in for systemctl, loginctl, launchctl, pmset and defaults. It starts biseo with nothing but what the unit
# or the plist gives it, and keeps its own state beside itself.
here=$(dirname "$0")
echo "$(basename "$0") $*" >>"$here/calls"
alive() { [ -e "$here/pid" ] && ps -o stat= -p "$(cat "$here/pid")" | grep -qv Z; }
start() { python3 "$here/launch.py" "$1" >"$here/pid"; }
stop() { if alive; then kill "$(cat "$here/pid")"; fi; while alive; do sleep 0.02; done; rm -f "$here/pid"; }

case "$(basename "$0") $1 $2" in
"systemctl --user start") start "$HOME/.config/systemd/user/$3" ;;
"launchctl bootstrap "*) start "$3" ;;
"systemctl --user stop" | "launchctl bootout "*) stop ;;
"systemctl --user show") if alive; then echo active; else echo inactive; fi ;;
"launchctl print "*) alive ;;
"loginctl show-user "*) echo yes ;;
"pmset -g "*) printf ' displaysleep 10\n sleep 1 (sleep prevented by powerd)\n autorestart 1\n' ;;
defaults*) exit 1 ;;
esac
