# Leads the process group that Claude Code runs in, and ends that group when standard input closes.
# Only biseo holds the other end, so this happens however biseo lets go, SIGKILL included.
# $1 is a private folder.
trap '' HUP INT TERM PIPE
mkfifo "$1/alive" && exec 3<>"$1/alive" || exit
echo ready
read -r _
kill -TERM 0
sleep 2 3>&-
rm -rf "$1"
kill -KILL 0
