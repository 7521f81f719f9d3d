#!/usr/bin/env bash
# Times the workloads on the CPU: stones against the herd, ten times the crowd, models, a million figures, the largest
# canvas and one sprite. It needs GNU time. DOTFORM names a binary to time in place of a fresh release build.
set -euo pipefail
# shellcheck source=benches/setup.sh
. "$(dirname "$0")/setup.sh"

field() { sed -n "s/^ *\"$1\": \([0-9.]*\),\{0,1\}\$/\1/p"; }
whole() {
  env time -f "$1, start to file: %e s, %M KiB" "$DOTFORM" render "${@:2}" -o "$folder/out.png"
}

sed 's/^canvas.size.*/canvas.size = [1442, 810]/; s/^count.*/count = 1000/; s/^area.*/area = [-37.3, -36.4, 37.3, 35.7]/' \
  benches/workloads/crowd.toml >"$folder/tenth.toml"
for scene in scenes/herd.toml benches/workloads/stones.toml "$folder/tenth.toml" benches/workloads/{crowd,models}.toml; do
  report=$("$DOTFORM" bench "$scene" --backend cpu --runs 15 --json)
  covered=$("$DOTFORM" compare "$scene" --json | field object_pixels)
  for key in build_ms raster_ms paint_ms frame_ms; do field $key <<<"$report"; done | xargs |
    awk -v name="$(basename "$scene" .toml)" -v covered="$covered" '{
      printf "%s: build %s, raster %s, paint %s, frame %s ms; raster %.0f ns for each of %d covered pixels\n",
        name, $1, $2, $3, $4, $2 * 1e6 / covered, covered }'
  whole "  and" "$scene" --backend cpu
done

whole million benches/workloads/million.toml --backend cpu

sed 's/^canvas.size.*/canvas.size = [16384, 16384]/; s/^area.*/area = [-425, -740, 425, 740]/' \
  benches/workloads/crowd.toml >"$folder/largest.toml"
for backend in cpu gpu; do
  whole "the crowd at 16,384 × 16,384 on $backend" "$folder/largest.toml" --backend $backend
  cksum <"$folder/out.png"
done

start=$(date +%s%N)
for _ in $(seq 100); do "$DOTFORM" render benches/workloads/sprite.toml --backend cpu -o "$folder/out.png"; done
echo "sprite, start to file: $((($(date +%s%N) - start) / 100000)) µs, the mean of 100"
