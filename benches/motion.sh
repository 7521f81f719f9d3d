#!/usr/bin/env bash
# Times the cat's sprite sheet, the live preview and a long simulation log. It needs GNU time, and for the preview
# what tests/run.sh installs. DOTFORM names a binary to time in place of a fresh release build.
set -euo pipefail
# shellcheck source=benches/setup.sh
. "$(dirname "$0")/setup.sh"

for _ in 1 2 3; do
  env time -f "sheet: %e s" "$DOTFORM" sheet cat --size 32 --directions 8 --backend cpu -o "$folder/cat.png" >/dev/null
done

node web/tests/latency.js

# 300 creatures of 12 joints swim in circles for 2,000 frames.
awk 'BEGIN {
  print "frame,name,joint,parent,x,y,z,radius"
  for (frame = 0; frame < 2000; frame++) for (name = 0; name < 300; name++) for (joint = 0; joint < 12; joint++) {
    angle = name + frame * 0.01 - joint * 0.13
    reach = 1.5 + 0.15 * sin(frame * 0.3 - joint * 0.8)
    printf "%d,c%d,%d,%d,%.4f,%.4f,%.4f,%.3f\n", frame, name, joint, joint - 1, name % 20 * 4 + reach * cos(angle),
      int(name / 20) * 4 + reach * sin(angle), 0.4 + 0.2 * sin(frame * 0.2 + joint), 0.24 - joint * 0.015
  }
}' >"$folder/log.csv"
for style in shaded silhouette; do
  printf 'canvas.size = [960, 540]\ntable = { kind = "tube", file = "log.csv", style = "%s", color_by = "name" }\n' \
    "$style" >"$folder/log.toml"
  env time -f "log, $style: %e s, %M KiB" "$DOTFORM" render "$folder/log.toml" --backend cpu -o "$folder/frames/%04d.png"
done
