#!/bin/bash
# Stands in for a shell: it prints numbered lines, and keeps every line that it is given.
stty -echo
printf '\033[?2004h'
# Nothing ever comes from this, so a read of it is a pause that starts no process.
exec 3<> <(:)
for ((tick = 1; ; tick++)); do
  echo "tick $tick"
  read -r -t 0.1 -u 3
done &
exec cat >>"received-$FARHAND_SESSION_ID"
