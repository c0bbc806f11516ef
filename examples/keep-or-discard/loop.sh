#!/bin/sh
# Tries three ideas for a faster program, in a temporary git repository, and commits what is kept.
#   sh examples/keep-or-discard/loop.sh
set -eu
example=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export XDG_DATA_HOME="$folder/results" PYTHONDONTWRITEBYTECODE=1
git init --quiet "$folder/words"
cd "$folder/words"

commit() {
    git add --all
    git -c user.name=Example -c user.email=example@example.com -c commit.gpgsign=false \
        commit --quiet --no-verify --message "$1"
}

echo "workspace_id: words" > hypotree.yaml
cp "$example/words.py" "$example/bench.py" .
commit "List the distinct words"

for idea in "$example"/ideas/*.py; do
    cp "$idea" words.py
    what=$(head -n 1 words.py | tr -d '"')
    code=0
    hypotree try "$what" --min ms --min-gain 5% --constraint 'correct >= 1' \
        -- python3 bench.py || code=$?
    case $code in
        0) commit "$what" ;;
        3) git checkout --quiet -- words.py ;;
        *) exit "$code" ;;
    esac
done

hypotree results
git --no-pager log --format='Committed: %s'
