"""Times `distinct`, and checks its answer."""

import random
import time

from words import distinct

rng = random.Random(1)
words = [f"word{rng.randrange(1500)}" for _ in range(6000)]

started = time.process_time()
found = distinct(words)
print(f"ms: {(time.process_time() - started) * 1000:.3f}")
print(f"correct: {int(found == list(dict.fromkeys(words)))}")
