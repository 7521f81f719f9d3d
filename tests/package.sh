#!/usr/bin/env bash
# Installs dotform from its package and from a git URL, and uses each binary in an empty folder. It takes two release
# builds, so tests/run.sh leaves it out: run it on a clean checkout before a release.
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

for source in package git; do
  mkdir "$folder/$source-work"
  cd "$folder/$source-work"
  dotform=$folder/from-$source/bin/dotform
  "$dotform" new herd.toml --from herd
  "$dotform" render herd.toml -o herd.png
  "$dotform" sheet cat --html -o cat.png
done
diff -r "$folder/package-work" "$folder/git-work"
echo "Both installs draw the same herd and sheet."
