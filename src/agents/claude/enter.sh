# The first thing that a container runs. Its arguments are Claude Code's.
printf %s "$BISEO_SERVERS" >/tmp/biseo-servers.json || exit
unset BISEO_SERVERS
if [ -n "${BISEO_RELAY_PORT:-}" ]; then
    command -v socat >/dev/null || { echo "the image needs socat to reach the model" >&2; exit 1; }
    socat "TCP4-LISTEN:$BISEO_RELAY_PORT,bind=127.0.0.1,fork" UNIX-CONNECT:/run/biseo-api.sock >/dev/null 2>&1 &
    unset HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy
fi
exec claude "$@"
