# shellcheck shell=bash
# What a benchmark starts with: the repository as its directory, DOTFORM, and a `folder` that is removed at the end.
cd "$(dirname "$0")/.." || exit
if [ -z "${DOTFORM:-}" ]; then
  cargo build --release --locked --quiet
  export DOTFORM=$PWD/target/release/dotform
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
