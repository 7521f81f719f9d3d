#!/usr/bin/env bash
# Runs one shard of a batch in each task of a Slurm array. Its arguments go to `dotform batch`:
#
#   sbatch --array=0-7 cluster/slurm-array.sh scenes -o out --require-hardware
#
# Submit the same line again to finish what failed or ran out of time. To redo only some tasks, say how many there
# were: SHARDS=8 sbatch --array=2,5 ...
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

shards=${SHARDS:-${SLURM_ARRAY_TASK_COUNT:?submit this script with sbatch}}
export RAYON_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}

# With exec, Slurm's SIGTERM reaches dotform, which finishes the pictures in hand.
exec "${DOTFORM:-dotform}" batch "$@" --shard "auto/$shards" \
  --report "dotform-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.jsonl"
