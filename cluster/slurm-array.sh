#!/usr/bin/env bash
# Runs one shard of a batch in each task of a Slurm array. Its arguments go to `dotform batch`:
#
#   sbatch --array=0-7 cluster/slurm-array.sh scenes -o out --require-hardware
#
# Submit the same line again to finish what failed or ran out of time, or redo only some tasks with --array=2,5.
#
# Options given to sbatch replace these.
#SBATCH --job-name=dotform
#SBATCH --array=0-3
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --output=dotform-%A-%a.log
set -euo pipefail

tasks=${SLURM_ARRAY_TASK_COUNT:-${SHARDS:?submit this script with sbatch}}
first=${SLURM_ARRAY_TASK_MIN:-0}
last=${SLURM_ARRAY_TASK_MAX:-$((first + tasks - 1))}
# Slurm does not tell a rerun how many tasks the whole array had, so the whole array leaves a note of that.
note=.dotform-shards-$(printf '%s\0' "$@" | cksum | cut -d ' ' -f 1)
noted=$(cat "$note" 2>/dev/null || true)

if [ -n "${SHARDS:-}" ]; then
  shards=$SHARDS
elif [ "$first" -le 1 ] && [ $((last - first + 1)) = "$tasks" ]; then
  # However many there were before, these cover all the jobs, and skip those that are done.
  shards=$tasks
  if [ "$tasks" -gt "${noted:-0}" ]; then
    echo "$tasks" >"$note.$SLURM_ARRAY_TASK_ID"
    mv "$note.$SLURM_ARRAY_TASK_ID" "$note"
  fi
elif [ -n "$noted" ]; then
  shards=$noted
else
  echo "These are only some tasks of an array: say how many it had, as in SHARDS=8 sbatch --array=2,5 ..." >&2
  exit 2
fi
export RAYON_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}

# With exec, Slurm's SIGTERM reaches dotform, which finishes the pictures in hand.
exec "${DOTFORM:-dotform}" batch "$@" --shard "auto/$shards" \
  --report "dotform-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.jsonl"
