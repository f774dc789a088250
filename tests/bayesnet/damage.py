"""Seeded damage to a file's text, for fuzzing its reader."""

import re
import tracemalloc
from contextlib import contextmanager
from random import Random

from conceptlab import ConceptLabError

JUNK = ["", "", "", "-1", "nan", "1e999", "9" * 30, "/*", '"', "#", "<!--", "\0", "天", "²"]


def damaged(text, count):
    random, pieces = Random(text), re.findall(r"[\w.]+|\W", text)
    for _ in range(count):
        changed = list(pieces)
        for _ in range(random.randint(1, 3)):
            start = random.randrange(len(changed))
            end = start + random.choice([0, 1, 1, 1, 5, 40])
            changed[start:end] = [random.choice(random.choice([pieces, JUNK]))]
        yield "".join(changed)


@contextmanager
def refused_or_small():
    """Our own error is fine, if it can be printed. A small file must not take much memory."""
    tracemalloc.start()
    try:
        yield
    except ConceptLabError as error:
        assert str(error).encode()
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 100e6
