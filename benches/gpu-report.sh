#!/usr/bin/env bash
# Compares the back ends and times both on every example and on the herd as a crowd,
# and prints one report. It needs no network and no toolchain: only a built binary and the scenes.
#
#   benches/gpu-report.sh --pack kit.tar.gz    here: packs this script, the binary and the scenes
#   benches/gpu-report.sh [FLAG...]            there: the flags, such as --adapter 1, go to the GPU's runs
#
# DOTFORM names the binary, if it is not target/release/dotform. The status is 1 if any scene fails or differs.
set -uo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
dotform=$(realpath "${DOTFORM:-$root/target/release/dotform}") || exit 2
if [ ! -x "$dotform" ]; then
  echo "There is no binary at $dotform: run 'cargo build --release', or set DOTFORM." >&2
  exit 2
fi

if [ "${1:-}" = --pack ]; then
  kit=$(mktemp -d)
  trap 'rm -r "$kit"' EXIT
  mkdir -p "$kit/dotform-kit/target/release"
  cp -r "$root/benches" "$root/scenes" "$kit/dotform-kit"
  cp "$dotform" "$kit/dotform-kit/target/release/dotform"
  tar -czf "${2:?name the archive}" -C "$kit" dotform-kit || exit 1
  echo "Unpack $2 on the GPU machine, and run dotform-kit/benches/gpu-report.sh."
  exit 0
fi

# The value of one key in a JSON report, which has one to a line.
field() { sed -n "s/^ *\"$1\": \"\{0,1\}\(.*[^\",]\)\"\{0,1\},\{0,1\}\$/\1/p" <<<"$2"; }
row() { printf '%-16s %9s %7s %9s %7s %6s %10s %10s %9s %9s\n' "$@"; }

echo "$("$dotform" --version), $(uname -sm), $(nproc) cores"
"$dotform" devices
echo
row "" "" "" "" "" "" raster_ms raster_ms frame_ms frame_ms
row scene pixels id footprint picture agree CPU shaders CPU shaders
status=0
used=
for scene in "$root"/scenes/*.toml; do
  name=$(basename "$scene" .toml)
  differences=$("$dotform" compare "$scene" --json "$@") || status=1
  if [ -n "$differences" ] && cpu=$("$dotform" bench "$scene" --json --backend cpu) &&
    gpu=$("$dotform" bench "$scene" --json --backend gpu "$@"); then
    cells=()
    for key in busy_pixels id_differs footprint_differs picture_differs agree; do
      cells+=("$(field $key "$differences")")
    done
    for key in raster_ms frame_ms; do
      cells+=("$(field $key "$cpu")" "$(field $key "$gpu")")
    done
    row "$name" "${cells[@]}"
    used=$gpu
  else
    echo "$name failed"
    status=1
  fi
done
echo
device_row() { printf '%-22s %9s %9s %9s %8s %12s %14s\n' "$@"; }
device_row "on the shaders" ms host_ms device_ms submits upload_bytes readback_bytes
# Prints a row's name, the key of its whole time, and what the device was asked for in the bench that follows.
on_device() {
  local report key cells=()
  report=$("$dotform" bench "${@:3}" --json --backend gpu) || return 1
  for key in "$2" host_ms device_ms submits upload_bytes readback_bytes; do
    cells+=("$(field "$key" "$report")")
  done
  device_row "$1" "${cells[@]}"
}
for scene in "$root"/scenes/*.toml; do
  on_device "$(basename "$scene" .toml)" frame_ms "$scene" --runs 3 "$@" || status=1
done
if [ -f "$root/scenes/herd.toml" ]; then
  crowd=("$root/scenes/herd.toml" --set 'crowd={}' --frames 48 "$@")
  on_device "crowd, into memory" live_ms "${crowd[@]}" || status=1
  on_device "crowd, into a texture" live_ms "${crowd[@]}" --texture || status=1
fi
echo
echo "pixels: with an object or a shadow. id, footprint, picture: how many of them differ."
case $(field hardware "$used") in
true) echo "The shaders ran on $(field adapter "$used")." ;;
false) echo "The shaders ran on $(field adapter "$used"), a SOFTWARE adapter: these are not a GPU's times." ;;
esac
exit $status
