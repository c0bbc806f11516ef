"""What a column's heading says by common convention, and which name in the workspace it means."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from hypotree.model.units import unit_in_name


class Prefix(Enum):
    """What an experiment tracker says of a column, as in `params.depth` or `metrics.auc`."""

    SETTING = auto()
    MEASUREMENT = auto()
    LABEL = auto()
    INTERNAL = auto()


_PREFIXES = {
    Prefix.INTERNAL: r"system_attrs[._]|tags\.mlflow\.|mlflow\.|_",
    Prefix.SETTING: r"(?:params?|parameters?|hparams?|config)[._/:]",
    Prefix.MEASUREMENT: r"(?:metrics?|summary|values?)[._/:](?!\d+$)",
    Prefix.LABEL: r"(?:user_attrs|tags?)[._/:]",
}
_BRACKETS = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$")
_LAST_WORD = re.compile(r"[\s_/,-]+[^\s_/,-]+$|%$")


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# All of these are loose names. Those for an id or a result are in order of preference.
SUCCESS_NAMES = _names("success result outcome verdict passed pass ok score")
PLAIN_RESULT_NAMES = (*SUCCESS_NAMES, "value")
STATUS_NAMES = _names("status state runstatus runstate jobstatus trialstatus trialstate")
NOTES_NAMES = _names("notes note comments comment remarks")
DESCRIPTION_NAMES = _names("description desc change summary")
ID_NAMES = _names("id runid run trial entry row nr nr. no.")
LABEL_NAMES = (*ID_NAMES, *_names("date timestamp unnamed0"), "")
COMMIT_NAMES = _names("commit sha hash commithash gitcommit")
COUNTER_NAMES = _names("iteration iter experiment exp number no n")
# In a table made by hand, one of these may well be a question. Several together mark an export.
TRACKER_NAMES = _names(
    "runid number state user tags created runtime sweep experimentid artifacturi starttime endtime "
    "datetimestart datetimecomplete sourcetype sourcename"
)
EXPORT_ID_NAMES = (*ID_NAMES, *_names("trialid number name runname"))
BOOKKEEPING_NAMES = (
    *TRACKER_NAMES,
    *EXPORT_ID_NAMES,
    *_names("updated createdat hostname group jobtype description commit github gpucount gputype"),
    *_names("models lifecyclestage times exitcodes memoryusagebyte"),
)
TIMING_NAMES = _names("mean stddev median user system min max")
"""The columns of a benchmark's timings, which are in seconds."""

_LOWER_IS_BETTER = "loss|error|err|bpb|bpc|ppl|perplexity|rmse|mse|mae|mape|wer|nll|latency|time"
_OTHER_MEASURES = (
    r"acc|accuracy|auc|auroc|f1|recall|r2|score|bleu|rouge\w?|map|iou|dice|reward|return|"
    "throughput|yield|purity"
)


@dataclass(frozen=True)
class Heading:
    text: str
    prefix: Prefix | None
    name: str
    """The text without its prefix."""

    @classmethod
    def read(cls, text: str) -> "Heading":
        for prefix, pattern in _PREFIXES.items():
            if found := re.match(rf"(?:{pattern})\s*(?=.)", text, re.IGNORECASE):
                return cls(text, prefix, text[found.end() :])
        return cls(text, None, text)

    @property
    def unit(self) -> str | None:
        return unit_in_name(self.name)

    @property
    def names_a_measurement(self) -> bool:
        """As `val_loss` and `train/epoch` do, but not `loss_scale` or `test_size`."""
        words = rf"(?:^|[\W_])(?:{_LOWER_IS_BETTER}|{_OTHER_MEASURES})(?:[\W_](?:val|test|train))?$"
        logged = r"^(?:train|val|valid|eval|test)/|^(?:epoch|step|global_step)$"
        return bool(re.search(f"{words}|{logged}", without_unit(self.name), re.IGNORECASE))

    def distance_to(self, name: str, *, is_setting: bool) -> int | None:
        """How freely it must be read to mean that name: 0 if it is exact, None if it cannot."""
        if self.text == name:
            return 0
        if loose(self.text) == loose(name):
            return 2
        if self.prefix in (Prefix.INTERNAL, Prefix.MEASUREMENT if is_setting else Prefix.SETTING):
            return None
        if _looser(self.name) == _looser(name):
            return {Prefix.LABEL: 4, None: 3}.get(self.prefix, 1)
        # A setting may have any remark in brackets, but `loss (train)` is another metric.
        bare = _BRACKETS.sub("", self.name) if is_setting else self.name
        stems = {_looser(bare), _looser(without_unit(self.name))}
        return 5 if _looser(without_unit(name)) in stems else None


def loose(name: str) -> str:
    """A name without case or separators, the same for `Page size`, `page_size` and `page-size`."""
    return re.sub(r"[\s_:#()-]", "", name).casefold()


def match_name(name: str, known: Collection[str]) -> str | None:
    if name in known:
        return name
    found = [each for each in known if loose(each) == loose(name)]
    return found[0] if len(found) == 1 else None


def is_lower_better(metric: str) -> bool:
    return bool(re.search(rf"(?:^|[\W_])(?:{_LOWER_IS_BETTER})$", without_unit(metric).lower()))


def is_timing(headings: Collection[str]) -> bool:
    return {"command", "mean", "stddev", "median"} <= set(headings)


def is_export(headings: Collection[str]) -> bool:
    """Whether a program wrote the table, so that its conventions can be relied on."""
    prefixed = [each for each in map(Heading.read, headings) if each.prefix is Prefix.SETTING]
    signs = sum(loose(each) in TRACKER_NAMES for each in headings) + bool(prefixed)
    is_dotted = any(not each.text.removesuffix(each.name).endswith("_") for each in prefixed)
    return signs >= 3 or is_dotted or is_timing(headings)


def _looser(name: str) -> str:
    return re.sub(r"[./\[\]]", "", loose(name))


def without_unit(name: str) -> str:
    if not unit_in_name(name):
        return name
    return (_BRACKETS if _BRACKETS.search(name) else _LAST_WORD).sub("", name)
