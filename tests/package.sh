#!/usr/bin/env bash
# Installs dotform from its package and from a git URL, with cargo and with pip, and uses each in an empty folder. It takes
# four release builds, so tests/run.sh leaves it out: run it on a clean checkout before a release.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}

cargo package --locked --no-verify --target-dir "$folder"
tar -xf "$folder"/package/dotform-*.crate -C "$folder"
cargo install --locked --root "$folder/from-package" --path "$folder"/dotform-*/
cargo install --locked --root "$folder/from-git" --git "file://$root" --rev "$(git rev-parse HEAD)" dotform
rm -r "$folder"/dotform-*/

python3 -m venv "$folder/from-wheel"
python3 -m venv "$folder/from-pip-git"
"$folder/from-wheel/bin/pip" wheel --no-deps --wheel-dir "$folder" ./python
"$folder/from-wheel/bin/pip" install "$folder"/dotform-*.whl
"$folder/from-pip-git/bin/pip" install "git+file://$root@$(git rev-parse HEAD)#subdirectory=python"

for source in package git wheel pip-git; do
  mkdir "$folder/$source-work"
  cd "$folder/$source-work"
  dotform=$folder/from-$source/bin/dotform
  "$dotform" new herd.toml --from herd
  "$dotform" render herd.toml -o herd.png
  "$dotform" sheet cat --html -o cat.png
  if [ -x "$folder/from-$source/bin/python" ]; then
    "$folder/from-$source/bin/python" -c 'import dotform; dotform.Renderer().save(dotform.Scene.load("herd.toml"), "herd.png")'
  fi
  diff -r "$folder/package-work" .
done
echo "All four installs draw the same herd and sheet."
