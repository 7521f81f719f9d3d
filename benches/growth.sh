#!/usr/bin/env bash
# Times inputs at one size and at ten times that, then refusals under a cap of 1 GB, and the largest arrays under one of 6 GB.
# It needs GNU time, and 9 GB of disk. DOTFORM names a binary to time in place of a fresh release build.
set -euo pipefail
# shellcheck source=benches/setup.sh
. "$(dirname "$0")/setup.sh"
cd "$folder"

logs() { echo "scatter = { kind = 'log', count = $1 }"; }
trees() { echo "scatter = { kind = 'tree', count = $1 }"; }
stone() { echo "canvas.size = [$1, $1]"$'\n[[stone]]'; }
scatters() {
  for ((n = 0; n < $1; n++)); do
    row=$((n / 100))
    x=$((n % 100 * 10)) y=$((row * 10))
    printf "[[scatter]]\nkind = 'stone'\ncount = 10\narea = [%d, %d, %d, %d]\n" $x $y $((x + 10)) $((y + 10))
  done
}

# The least of three runs, in microseconds.
timed() {
  for _ in 1 2 3; do
    start=$(date +%s%N)
    "$DOTFORM" "$@" >/dev/null
    echo $((($(date +%s%N) - start) / 1000))
  done | sort -n | sed -n 1p
}
grow() {
  "$1" "$2" >small.toml
  "$1" "$3" >large.toml
  echo "$1 $2 $3 $(timed "$4" small.toml "${@:5}") $(timed "$4" large.toml "${@:5}")" |
    awk '{ printf "%s, %d and %d: %.3f and %.3f s, %.1f times\n", $1, $2, $3, $4 / 1e6, $5 / 1e6, $5 / $4 }'
}
grow logs 8000 80000 render --backend cpu -o out.png
grow trees 8000 80000 render --backend cpu -o out.png
grow scatters 1000 10000 check
grow stone 2590 8192 render --backend cpu -o out.png

capped() {
  (ulimit -v $(($1 * 1000000)) && env time -q -f "${*:2}: status %x, %e s, %M KiB" "$DOTFORM" "${@:2}" --backend cpu) || true
}
stone 2048 >film.toml
stone 16384 >largest.toml
capped 1 render largest.toml --scale 2 -o out.png
capped 1 sheet bear --size 256 --directions 16 --scale 64 -o out.png
capped 1 render film.toml --frames 2000 -o out.aseprite
capped 6 render largest.toml --set camera.px_per_m=2000 --buffers arrays -o out.png
