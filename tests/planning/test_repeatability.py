import os
import subprocess
import sys
from pathlib import Path

import pytest

PLAY = """
from eval.clients import in_memory
from eval.problems import standard_problem
from eval.selfplay import play

for search in (False, True):
    with in_memory(3) as call:
        def logged(tool, **arguments):
            print(arguments.get("node_id"), arguments.get("parent_ids"))
            return call(tool, **arguments)

        play(logged, standard_problem(3), search=search)
"""


@pytest.mark.slow
def test_a_seed_gives_the_same_experiments_in_every_process():
    def experiments(hash_seed):
        environ = os.environ | {"PYTHONHASHSEED": hash_seed}
        root = Path(__file__).parents[2]
        return subprocess.check_output([sys.executable, "-c", PLAY], env=environ, cwd=root)

    first = experiments("1")
    assert first.count(b"q0a") > 2
    assert experiments("2") == first
