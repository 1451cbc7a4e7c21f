# Claude Code runs this before each shell command. A command has a process group of its own, which would outlive
# a killed CLI, so a sentry waits in that group and ends it when the tether closes the pipe.
biseo_sentry=$( (exec /bin/sh -c 'exec <"$0" && { read -r _; kill -KILL 0; }' ALIVE) >/dev/null 2>&1 & echo $!)
# It stays on only if the command leaves something running in the background.
trap 'set +u; [ "0$!" -gt 0 ] || kill $biseo_sentry 2>/dev/null || :' EXIT
