a clue refutes what it rules out, and is never offered:
  given: &three
    dns: {exclusion_group: cause}
    disk: {exclusion_group: cause}
    lock: {exclusion_group: cause}
  results:
    it stalls offline too: {rules_out: [dns], supports: [disk]}
  expect: {dns: INVALIDATED because ruled_out, disk: UNTESTED}
  offered: [disk, lock]

a later override or superseding result sets a clue aside:
  given: *three
  results:
    - it stalls offline and idle: {rules_out: [dns, disk]}
    - dns: {override: UNTESTED}
    - disk: {success: 1, supersedes: true}
  expect: {dns: UNTESTED, disk: VERIFIED}

an earlier override does not:
  given: *three
  results:
    - dns: {override: IN_PROGRESS}
    - it stalls offline too: {rules_out: [dns]}
  expect: {dns: INVALIDATED}

an outcome refutes what could not give it:
  given:
    <<: *three
    ping: {predicts: {dns: never, disk: 0.01}}
    load: {predicts: {lock: usually}, repeatable: true}
  results: {ping: {outcome: "yes"}, load: {outcome: "no"}}
  expect: {dns: INVALIDATED because ruled_out, disk: UNTESTED, lock: UNTESTED, ping: EXHAUSTED, load: IN_PROGRESS}
  offered: [disk, lock, load]

otherwise covers the answers that a check does not name:
  given:
    <<: *three
    iostat: {predicts: {disk: sometimes}, otherwise: never}
  results: {iostat: {outcome: "yes"}}
  expect: {dns: INVALIDATED, lock: INVALIDATED, disk: VERIFIED}

an override sets an outcome aside too:
  given:
    <<: *three
    iostat: {predicts: {disk: sometimes}, otherwise: never}
  results:
    - iostat: {outcome: "yes"}
    - dns: {override: BLOCKED}
    - disk: {override: BLOCKED}
  expect: {dns: BLOCKED, disk: BLOCKED, lock: INVALIDATED}

where causes hold together, another may give the yes:
  given:
    hash: {exclusion_group: cause, exclusive: false}
    race: {exclusion_group: cause}
    serial: {predicts: {hash: usually, race: never}}
  results: {serial: {outcome: "yes"}}
  expect: {race: UNTESTED, hash: VERIFIED because only_source}

but nothing undoes an always:
  given:
    hash: {exclusion_group: cause, exclusive: false, exclusion_closed: false}
    race: {exclusion_group: cause}
    serial: {predicts: {hash: always, race: rarely}}
  results: {serial: {outcome: "no"}}
  expect: {hash: INVALIDATED, race: UNTESTED}

an answer to another question may give the yes:
  given:
    <<: *three
    linux: {exclusion_group: host}
    mac: {exclusion_group: host}
    ping: {predicts: {dns: never, mac: usually}}
  results: {ping: {outcome: "yes"}}
  expect: {dns: UNTESTED, mac: UNTESTED}

otherwise never applies when a closed question is named in full:
  given:
    dns: {exclusion_group: cause}
    disk: {exclusion_group: cause}
    linux: {exclusion_group: host}
    mac: {exclusion_group: host}
    ping: {predicts: {dns: usually, linux: never, mac: never}}
  results: {ping: {outcome: "yes"}}
  expect: {disk: INVALIDATED, dns: VERIFIED}

the last source of an outcome is confirmed, even in an open question:
  given:
    hash: {exclusion_group: cause, exclusive: false, exclusion_closed: false}
    race: {exclusion_group: cause}
    clash: {exclusion_group: cause}
    fails: {predicts: {race: always, clash: always}, otherwise: never}
  results: {fails: {outcome: "yes"}, race: 0}
  expect: {clash: VERIFIED because only_source, hash: UNTESTED}

a confirmed answer retires no rival that can hold beside it:
  given:
    hash: {exclusion_group: cause, exclusive: false}
    race: {exclusion_group: cause}
  results: {hash: 1}
  expect: {race: UNTESTED}
