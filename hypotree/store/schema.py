"""The tables, as one list of statements for each format version.

A released migration is never edited. Every table but `events`, `leases`, `messages` and `tokens`
is a projection, and can be rebuilt from `events`. The statements are SQLite's, and
`postgres.py` translates them.
"""

_VERSION_1 = (
    """CREATE TABLE events (
        seq INTEGER PRIMARY KEY, batch INTEGER NOT NULL, recorded_at TEXT NOT NULL,
        author TEXT NOT NULL, type TEXT NOT NULL, version INTEGER NOT NULL, payload TEXT NOT NULL
    )""",
    """CREATE TRIGGER events_keep_their_content BEFORE UPDATE ON events
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
    """CREATE TRIGGER events_stay BEFORE DELETE ON events
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
    """CREATE TRIGGER events_go_last BEFORE INSERT ON events
        WHEN NEW.seq <= (SELECT max(seq) FROM events)
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END""",
    """CREATE INDEX restructurings ON events (seq) WHERE type IN ('node_declared', 'node_amended',
        'node_archived', 'edge_added', 'edge_removed', 'rules_adopted')""",
    """CREATE TABLE nodes (
        id TEXT PRIMARY KEY, declared_seq INTEGER NOT NULL, created_at TEXT NOT NULL,
        amended_at TEXT NOT NULL, search_text TEXT NOT NULL, body TEXT NOT NULL
    )""",
    """CREATE TABLE edges (
        dst TEXT NOT NULL, src TEXT NOT NULL, type TEXT NOT NULL, seq INTEGER NOT NULL,
        PRIMARY KEY (dst, src, type)
    ) WITHOUT ROWID""",
    "CREATE INDEX edges_by_src ON edges (src)",
    "CREATE TABLE search_goals (goal_id TEXT PRIMARY KEY)",
    """CREATE TABLE evidence (
        id INTEGER PRIMARY KEY, node_id TEXT NOT NULL, seq INTEGER NOT NULL,
        recorded_at TEXT NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL, request_id TEXT,
        retraction TEXT, retracted_at TEXT, body TEXT NOT NULL
    )""",
    "CREATE INDEX evidence_by_node ON evidence (node_id, id)",
    """CREATE TABLE overrides (
        node_id TEXT NOT NULL, seq INTEGER NOT NULL, status TEXT NOT NULL, reason TEXT NOT NULL,
        recorded_at TEXT NOT NULL, author TEXT NOT NULL, PRIMARY KEY (node_id, seq)
    )""",
    "CREATE TABLE steering (node_id TEXT PRIMARY KEY, mode TEXT NOT NULL, seq INTEGER NOT NULL)",
    """CREATE TABLE protocols (
        node_id TEXT NOT NULL, seq INTEGER NOT NULL, id TEXT NOT NULL, recorded_at TEXT NOT NULL,
        author TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (node_id, seq)
    )""",
    """CREATE TABLE attestations (
        id TEXT PRIMARY KEY, seq INTEGER NOT NULL, author TEXT NOT NULL, body TEXT NOT NULL
    )""",
    """CREATE TABLE reviews (
        evidence_id INTEGER NOT NULL, seq INTEGER NOT NULL, reviewer TEXT NOT NULL,
        body TEXT NOT NULL, PRIMARY KEY (evidence_id, seq)
    )""",
    """CREATE TABLE sources (
        evidence_id INTEGER NOT NULL, seq INTEGER NOT NULL, location TEXT NOT NULL,
        sha256 TEXT NOT NULL, PRIMARY KEY (evidence_id, seq)
    )""",
    """CREATE TABLE checkpoints (
        id TEXT PRIMARY KEY, seq INTEGER NOT NULL, scope TEXT NOT NULL, author TEXT NOT NULL,
        recorded_at TEXT NOT NULL, is_head INTEGER NOT NULL, body TEXT NOT NULL
    )""",
    "CREATE INDEX heads ON checkpoints (scope, seq) WHERE is_head = 1",
    "CREATE TABLE checkouts (seq INTEGER PRIMARY KEY, git_commit TEXT NOT NULL)",
    """CREATE TABLE rule_sets (
        seq INTEGER PRIMARY KEY, digest TEXT NOT NULL, seconds DOUBLE PRECISION NOT NULL,
        megabytes BIGINT NOT NULL, failed INTEGER NOT NULL
    )""",
    """CREATE TABLE rule_folders (
        folder TEXT PRIMARY KEY, digest TEXT NOT NULL, problems TEXT NOT NULL
    )""",
    # One row a node: where it sits, what the rules are told of it, and what they conclude.
    """CREATE TABLE beliefs (
        node_id TEXT PRIMARY KEY, position INTEGER NOT NULL, component INTEGER NOT NULL,
        is_goal INTEGER NOT NULL, question TEXT, prior DOUBLE PRECISION,
        facts TEXT NOT NULL DEFAULT '', cost DOUBLE PRECISION,
        merit DOUBLE PRECISION NOT NULL DEFAULT 0, verdict TEXT, depth INTEGER NOT NULL DEFAULT 0,
        alpha DOUBLE PRECISION NOT NULL DEFAULT 1, beta DOUBLE PRECISION NOT NULL DEFAULT 1,
        readings INTEGER NOT NULL DEFAULT 0, errors_in_a_row INTEGER NOT NULL DEFAULT 0,
        passed_commit TEXT, stale INTEGER NOT NULL DEFAULT 0, at_ceiling INTEGER NOT NULL DEFAULT 0,
        status TEXT, reason TEXT NOT NULL DEFAULT '', offered_depth INTEGER,
        preferred INTEGER NOT NULL DEFAULT 0, findings TEXT NOT NULL DEFAULT ''
    )""",
    "CREATE INDEX beliefs_by_component ON beliefs (component)",
    "CREATE INDEX beliefs_by_question ON beliefs (question) WHERE question IS NOT NULL",
    "CREATE INDEX beliefs_by_commit ON beliefs (passed_commit) WHERE passed_commit IS NOT NULL",
    "CREATE INDEX goals ON beliefs (position) WHERE is_goal = 1",
    "CREATE INDEX frontier ON beliefs (position) WHERE offered_depth IS NOT NULL",
    "CREATE INDEX frontier_by_merit ON beliefs (preferred, merit) WHERE offered_depth IS NOT NULL",
    "CREATE TABLE findings (node_id TEXT NOT NULL, predicate TEXT NOT NULL, args TEXT NOT NULL)",
    "CREATE INDEX findings_by_node ON findings (node_id)",
    "CREATE INDEX findings_by_predicate ON findings (predicate, node_id)",
    """CREATE TABLE goal_inputs (
        goal_id TEXT NOT NULL, marks TEXT NOT NULL, node_id TEXT NOT NULL,
        PRIMARY KEY (goal_id, marks, node_id)
    ) WITHOUT ROWID""",
    "CREATE INDEX goal_inputs_by_node ON goal_inputs (node_id)",
    """CREATE TABLE history (
        node_id TEXT NOT NULL, from_seq INTEGER NOT NULL, from_time TEXT NOT NULL, to_seq INTEGER,
        status TEXT NOT NULL, reason TEXT NOT NULL, previous TEXT, rules TEXT NOT NULL,
        PRIMARY KEY (node_id, from_seq)
    ) WITHOUT ROWID""",
    """CREATE TABLE leases (
        claim_id TEXT PRIMARY KEY, node_id TEXT NOT NULL, owner TEXT NOT NULL, client TEXT,
        host TEXT, pid INTEGER, claimed_at TEXT NOT NULL, expires_at DOUBLE PRECISION NOT NULL,
        state TEXT NOT NULL
    )""",
    "CREATE INDEX leases_by_node ON leases (node_id)",
    "CREATE INDEX open_leases ON leases (expires_at) WHERE state = 'open'",
    """CREATE TABLE messages (
        id INTEGER PRIMARY KEY, sent_at TEXT NOT NULL, acknowledged_at TEXT, sender TEXT,
        recipient TEXT NOT NULL, body TEXT NOT NULL, node_id TEXT
    )""",
    "CREATE INDEX inboxes ON messages (recipient, acknowledged_at)",
    """CREATE TABLE tokens (
        name TEXT PRIMARY KEY, digest TEXT NOT NULL, scope TEXT NOT NULL, issued_at TEXT NOT NULL,
        revoked_at TEXT
    )""",
    "CREATE UNIQUE INDEX tokens_by_digest ON tokens (digest)",
)

_VERSION_2 = (
    "ALTER TABLE beliefs ADD COLUMN is_check INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX checks ON beliefs (position) WHERE is_check = 1",
    # The hypotheses that each check or clue names. They need not exist any more.
    """CREATE TABLE bearings (
        check_id TEXT NOT NULL, node_id TEXT NOT NULL, PRIMARY KEY (check_id, node_id)
    ) WITHOUT ROWID""",
    "CREATE INDEX bearings_by_node ON bearings (node_id)",
    "CREATE TABLE baselines (goal_id TEXT PRIMARY KEY, node_id TEXT NOT NULL)",
    "CREATE TABLE changes (node_id TEXT PRIMARY KEY, goal_id TEXT NOT NULL)",
    """CREATE TABLE weighed_goals (
        goal_id TEXT NOT NULL, question TEXT NOT NULL, PRIMARY KEY (goal_id, question)
    ) WITHOUT ROWID""",
    """CREATE TABLE delegations (
        goal_id TEXT PRIMARY KEY, parent_goal_id TEXT NOT NULL, agent TEXT NOT NULL,
        budget BIGINT NOT NULL, delegator TEXT NOT NULL, joined_seq INTEGER NOT NULL,
        since_seq INTEGER NOT NULL, until_seq INTEGER
    )""",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_VERSION_1, _VERSION_2)
