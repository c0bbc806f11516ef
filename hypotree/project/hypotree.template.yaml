# Settings for hypotree. This file is hypotree.yaml in the project's top folder (the git root, if
# there is one). Every key is optional. `hypotree --info` shows the workspace in use.

# The name of the workspace. Projects with the same name on one machine share their beliefs.
#
# Without it, the name is derived from the git remote, or else from the project's path, and
# changes when that does. Another name opens another store, and leaves the beliefs under the old
# one. The environment variable HYPOTREE_WORKSPACE_ID overrides this key.
#
# Up to 128 lower-case letters, digits and . _ ~ - characters, starting with a letter or digit.
# workspace_id: my-project

# Where the project's rule files are: a folder or a file, or a list of them.
# rules: .hypotree/rules

# Shipped rules to switch on: independent-review, preregistered and sourced. To switch them all
# off again, write `packs: []`.
# packs: [independent-review]

# The limits of one run of the project's rules. Past either, the last good rules take over.
# rule_seconds: 10
# rule_megabytes: 1024

# A Markdown file of the project, in which hypotree keeps the briefing current after every write.
# briefing: BRIEFING.md
