#!/bin/bash
# run.sh DIRECTORY NAME RUNS [SECONDS]: one fuzzer, which fails too if its parser refuses everything.
set -euo pipefail
directory=$1 name=$2 runs=$3 seconds=${4:-}
corpus=$directory/corpus/$name log=$directory/$name.log

if [ -n "$seconds" ]; then
	length=(-max_total_time="$seconds")
else
	length=(-seed=1 -runs="$runs" -reload=0)
	corpus+=.short
	rm -rf "$corpus"
fi
mkdir -p "$corpus"

# GLib's own allocator, before 2.76, would hide its blocks from ASan.
if G_SLICE=always-malloc G_DEBUG=fatal-criticals "$directory/fuzz_$name" "${length[@]}" \
	-len_control=0 -timeout=20 -artifact_prefix="$directory/$name-" "$corpus" "$directory/seeds/$name" \
	>"$log" 2>&1 && accepted=$(grep '^[1-9][0-9]* accepted' "$log"); then
	echo "fuzz $name: $(grep '^Done' "$log"), $accepted, $(grep DONE "$log" | grep -o 'cov: [0-9]*')"
else
	tail -n 60 "$log"
	echo "fuzz $name: failed; the whole log is $log" >&2
	exit 1
fi
