#!/bin/bash
# Stands in for a shell: it prints numbered lines, and keeps every line that it is given.
stty -echo
printf '\033[?2004h'
for ((tick = 1; ; tick++)); do
  echo "tick $tick"
  sleep 0.1
done &
exec cat >>"received-$FARHAND_SESSION_ID"
