the message rules out the network, which leaves one cause:
  given: &causes
    upload-works:
    dns: {exclusion_group: cause, tags: [network]}
    firewall: {exclusion_group: cause, tags: [network]}
    token: {exclusion_group: cause}
  results:
    upload-works: {success: 0, notes: "PUT /files: 403 Forbidden"}
  expect:
    dns: INVALIDATED because server_answered
    firewall: INVALIDATED because server_answered
    token: VERIFIED because last_answer_standing

another message rules out nothing:
  given: *causes
  results:
    upload-works: {success: 0, notes: "PUT /files: timed out"}
  offered: [dns, firewall, token]
