"""Tools that find out why something failed."""

from hypotree.planning.conflicts import conflicts
from hypotree.planning.diagnosing import diagnosis_to_follow
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.planner import suggest
from hypotree.planning.diagnosis.results import Results
from hypotree.tools.base import Page, Tool, rest_from
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import Count
from hypotree.views.bounds import Json, first_that_fit, without_empty
from hypotree.views.causes import suggested_run_view
from hypotree.views.conflicts import conflict_view, contradictions, explanations
from hypotree.views.diagnosis import suggestion_view
from hypotree.views.weighing import impossible


class GetConflicts(Tool):
    """Premises that cannot all hold, their causes, and nodes with opposite results. A suspect
    is not refuted: narrow it down before you drop it.
    """

    name = "get_conflicts"

    open_only: bool = True
    offset: Count = 0

    def run(self, context: RequestContext) -> Page:
        with context.read() as store:
            every_conflict, narrowing = conflicts(store), Narrowing(Results(store))
            found = [each for each in every_conflict if each.is_open or not self.open_only]
            views = (conflict_view(store, narrowing, each) for each in found[self.offset :])
            shown = first_that_fit(views, 24_000)
            others = without_empty({"contradictions": first_that_fit(contradictions(store), 5000)})
            others |= without_empty({"impossible": first_that_fit(impossible(store), 5000)})
        others |= explanations(narrowing, every_conflict)
        return Page({"conflicts": shown} | others, rest_from(self.offset, len(shown), len(found)))


class SuggestDiscriminatingExperiment(Tool):
    """The experiment that best narrows a failure to its minimal cause. To find a cause, use it
    in place of get_next_targets. Test parent_ids at min_depth or deeper, record it, and ask again.
    """

    name = "suggest_discriminating_experiment"

    def run(self, context: RequestContext) -> Json:
        with context.read() as store:
            if not (found := diagnosis_to_follow(store)):
                return suggestion_view(store, suggest(store))
            diagnosis, progress = found
            run = progress.next_run
            parent_ids = [*diagnosis.assignment(run.members).values()] if run else []
            return suggested_run_view(progress, parent_ids, diagnosis.depth)
