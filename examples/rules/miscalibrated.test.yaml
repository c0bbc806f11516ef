a result counts while its instrument is sound:
  given: &bench
    hplc2-ok: {param_config: {calibrates: hplc2}}
    zinc:
    scale-up: {parent_ids: [zinc]}
    iron:
    tin:
  results:
    zinc: {success: 0, metrics: {instrument: hplc2}}
    hplc2-ok: pass
  expect:
    zinc: INVALIDATED
    scale-up: PRUNED

a failed calibration voids the passes and failures of that instrument alone:
  given: *bench
  results:
    zinc: {success: 0, metrics: {instrument: hplc2}}
    iron: {success: 1, metrics: {instrument: hplc2}}
    tin: {success: 1, metrics: {instrument: hplc1}}
    hplc2-ok: fail
  expect:
    zinc: UNTESTED
    scale-up: UNTESTED
    iron: UNTESTED
    tin: VERIFIED

mending the instrument does not bring them back:
  given: *bench
  results:
    iron: {success: 1, metrics: {instrument: hplc2}}
    hplc2-ok: [fail, {success: 1, supersedes: true}]
  expect:
    hplc2-ok: VERIFIED
    iron: UNTESTED
