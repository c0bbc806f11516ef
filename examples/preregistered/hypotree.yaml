workspace_id: example-preregistered
packs: [preregistered, independent-review]
