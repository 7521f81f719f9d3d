#!/usr/bin/env bash
# Times a batch of small scenes against one process for each, on one back end, and shows its memory.
#
#   benches/batch.sh [SCENES] [BACKEND] [SAMPLE]
#
# Only the first SAMPLE scenes get a process each, as many at once as there are cores. It needs GNU time.
set -euo pipefail
scenes=${1:-10000} backend=${2:-gpu} sample=${3:-200}
dotform=$(realpath "${DOTFORM:-$(dirname "$0")/../target/release/dotform}")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

mkdir few many
species=(bear cougar elk cat person)
for ((n = 0; n < scenes; n++)); do
  printf 'seed = %d\ncanvas.size = [64, 64]\nfigure = [{ species = "%s", pose = "walk", heading = %d, size_px = 32 }]\n' \
    "$n" "${species[n % 5]}" $((n * 37 % 360)) >"many/$n.toml"
done
seq -f 'many/%.0f.toml' 0 $((scenes / 10 - 1)) | xargs cp -t few

# Prints the time for each of so many scenes, and the greatest memory.
measure() {
  local label=$1 count=$2
  shift 2
  command time -f '%e %M' -o cost "$@" 2>log || { cat log >&2 && exit 1; }
  awk -v label="$label" -v n="$count" \
    '{ printf "%-18s %6d scenes %8.2f s %8.3f ms each %6.1f MiB\n", label, n, $1, 1000 * $1 / n, $2 / 1024 }' cost
}

"$dotform" render many/0.toml -o warm.png --backend "$backend"
seq 0 $((sample - 1)) | measure 'one process each' "$sample" \
  xargs -P "$(nproc)" -I{} "$dotform" render many/{}.toml -o each/{}.png --backend "$backend"
measure batch $((scenes / 10)) "$dotform" batch few -o tenth --backend "$backend"
measure batch "$scenes" "$dotform" batch many -o all --backend "$backend"
measure 'all up to date' "$scenes" "$dotform" batch many -o all --backend "$backend"
for picture in each/*.png; do cmp "$picture" "all/${picture#each/}"; done
