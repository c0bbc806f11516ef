"""Exit codes. Scripts rely on them, so none may change its meaning."""

from enum import IntEnum


class ExitCode(IntEnum):
    REFUSED = 1
    USAGE = 2
    FINISHED = 3
    STUCK = 4
    PIPE_CLOSED = 141  # What a shell reports for a program that SIGPIPE ended.


EXIT_CODES_HELP = (
    "Exit codes: 0 success; 1 refused, the store failed, or rules failed a check or a test; "
    "2 wrong usage. From next and run: 3 the work is over; 4 nothing can be tested until you act."
)
