# Removes the container $1 with the engine $0 when standard input closes, however biseo lets go of it.
trap '' HUP INT TERM
read -r _
# The second round is for a container that was still being made during the first.
for pause in 3 0; do
    "$0" kill "$1"
    "$0" rm --force "$1"
    sleep $pause
done
