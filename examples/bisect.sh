#!/bin/sh
# Builds a git history of 24 commits in a temporary folder, and bisects a flaky test in it.
#   sh examples/bisect.sh
#
# The test wants the first tag of a post. One commit removes duplicate tags with a set, whose order
# changes with Python's hash seed. From then on the test fails about half the time.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export XDG_DATA_HOME="$folder/results"
git init --quiet "$folder/blog"
cd "$folder/blog"

commit() {
    git add --all
    git -c user.name=Example -c user.email=example@example.com -c commit.gpgsign=false \
        commit --quiet --no-verify --message "$1"
}

cat > tags.py <<'END'
def tags(text):
    return list(dict.fromkeys(text.lower().split()))
END
cat > test_tags.py <<'END'
from tags import tags

assert tags("News sport news")[0] == "news"
END
commit "Parse tags"
git tag first

for number in $(seq 2 24); do
    if [ "$number" = 15 ]; then
        printf 'def tags(text):\n    return list(set(text.lower().split()))\n' > tags.py
        commit "Simplify the removal of duplicates"
    else
        echo "Post $number" >> posts.txt
        commit "Add post $number"
    fi
done

hypotree bisect first HEAD --flaky "$@" -- python3 test_tags.py
