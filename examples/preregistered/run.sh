#!/bin/sh
# A protocol, an isolated run and a second author's review. It needs bubblewrap.
set -eu

# A project and a store of its own: inside a git repository, only the root's hypotree.yaml counts.
project=$(mktemp -d)
trap 'rm -r "$project"' EXIT
cp -R "$(dirname "$0")/." "$project"
cd "$project"
export HYPOTREE_DB_PATH="$project/beliefs.db" HYPOTREE_AGENT=experimenter

hypotree load plan.yaml
hypotree register protocol.yaml
hypotree run --node sorting-helps --isolate --attest measure.py -- python3 measure.py
HYPOTREE_AGENT=reviewer hypotree review 1 approved -m "measure.py follows the protocol"
hypotree why sorting-helps
