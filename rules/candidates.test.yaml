a combination that nothing excludes is a candidate:
  given: &search
    soil:
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
    hot: {exclusion_group: heat}
    cold: {exclusion_group: heat}
    mix: {parent_ids: [iron, water, hot]}
    yield: {is_goal: true, questions: [catalyst, solvent, heat]}
  assume: [asked_about(mix)]
  holds: [may_be_tried(mix)]
  lacks: [left_out(mix), unsought(mix)]

one that lacks an answer is not what the search asks for:
  given: *search
  results: {iron+water: 0.5}
  assume: ['asked_about("iron+water")']
  holds: ['unsought("iron+water")']

one with a result is not tried anew:
  given: *search
  results: {mix: 0.5}
  assume: [asked_about(mix)]
  holds: [left_out(mix)]
  lacks: [may_be_tried(mix)]

nor is one whose answers were tried along with something else:
  given: *search
  results: {hot+iron+soil+water: 0.5}
  assume: [asked_about(mix)]
  holds: [left_out(mix)]

an incompatible pair leaves it out, and gives no warning while it is untested:
  given: *search
  assume: [asked_about(mix), "incompatible(iron, water, rust)"]
  holds: [left_out(mix)]
  lacks: ["warn(mix, _)"]

a result on an incompatible pair gives a warning:
  given: *search
  results: {mix: 1}
  assume: ["incompatible(iron, water, rust)"]
  holds: ["warn(mix, incompatible)"]

a smaller combination that failed leaves it out:
  given: *search
  results: {iron+water: 0}
  assume: [asked_about(mix)]
  holds: [left_out(mix)]

a failure that only overlaps it does not:
  given: *search
  results: {iron+oil: 0}
  assume: [asked_about(mix)]
  holds: [may_be_tried(mix)]

a dead member leaves it out:
  given: *search
  results: {iron: 0}
  assume: [asked_about(mix), unmade(mix)]
  holds: [left_out(mix)]

so does a member that waits:
  given: *search
  assume: [asked_about(mix), "depends(iron, soil)"]
  holds: [left_out(mix)]

so does a paused member:
  given: *search
  assume: [asked_about(mix), paused(iron)]
  holds: [left_out(mix)]

so does a blocked member:
  given: *search
  assume: [asked_about(mix), "override(iron, blocked)"]
  holds: [left_out(mix)]

a combination that is pruned by hand is left out:
  given: *search
  assume: [asked_about(mix), "override(mix, pruned)"]
  holds: [left_out(mix)]

so is one that is paused:
  given: *search
  assume: [asked_about(mix), paused(mix)]
  holds: [left_out(mix)]

so is one that is blocked:
  given: *search
  assume: [asked_about(mix), "override(mix, blocked)"]
  holds: [left_out(mix)]

so is one that is retired by hand:
  given: *search
  assume: [asked_about(mix), "override(mix, exhausted)"]
  holds: [left_out(mix)]
