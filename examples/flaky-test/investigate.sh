#!/bin/sh
# Runs each check that hypotree asks for, in a store that is thrown away afterwards.
set -eu
cd "$(dirname "$0")"
store=$(mktemp -d)
trap 'rm -r "$store"' EXIT
export HYPOTREE_DB="$store/beliefs.db"

# A check's id is its options: one-thread+sorted means --one-thread --sorted.
fails_in_25_runs() {
    for _ in $(seq 25); do
        python3 stock_take.py $(echo "--$1" | sed 's/+/ --/g') || return 0
    done
    return 1
}

hypotree load plan.yaml
while check=$(hypotree next --ids); do
    fails_in_25_runs "$check" && outcome=yes || outcome=no
    hypotree record "$check" "$outcome"
done
hypotree weigh
