#!/bin/sh
# Draws hours.png. Run it from the repository's root, with dotform and ImageMagick on the path.
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
for hour in dawn morning noon golden dusk overcast; do
    sed "/^\[sun\]/,/^$/ { s/morning/$hour/; /^elevation/d; }" scenes/river-bar.toml >"$folder/scene.toml"
    dotform render "$folder/scene.toml" -o "$folder/$hour.png"
    set -- "$@" "$folder/$hour.png"
done
montage "$@" -tile 3x -geometry +1+1 -strip PNG24:docs/pictures/hours.png
