#!/usr/bin/env bash
# Remakes every picture in the manual. It needs dotform, ImageMagick and Chromium on the path.
set -euo pipefail
pictures=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$folder"' EXIT
cp -r "$pictures/../../scenes" "$folder"
mkdir "$folder/work"
cd "$folder"

sed -n 's/^    \(dotform .*\)/\1/p' "$pictures/../gallery.md" | bash -e

hours=()
for hour in dawn morning noon golden dusk overcast; do
  sed "/^\[sun\]/,/^$/ { s/morning/$hour/; /^elevation/d; }" scenes/river-bar.toml >work/hour.toml
  dotform render work/hour.toml -o "work/$hour.png"
  hours+=("work/$hour.png")
done
montage "${hours[@]}" -tile 3x -geometry +1+1 -strip PNG24:hours.png

awk '/^```/ { wanted = $2 == "meadow.toml"; next } wanted' "$pictures/../tutorial.md" >work/meadow.toml
dotform new work/fox.toml --from species
dotform render work/meadow.toml --scale 2 -o meadow.gif

dotform preview scenes/crossing.toml >work/address &
until [ -s work/address ]; do sleep 0.1; done
chromium --headless --no-sandbox --window-size=1000,700 --timeout=3000 --screenshot=preview.png "$(cat work/address)"

cp ./*.png ./*.gif "$pictures"
