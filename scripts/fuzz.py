"""Fuzz the parsers with atheris. From the checkout:

    uv run --group dev --with atheris python -m scripts.fuzz TARGET -max_total_time=60

With no TARGET it lists them. Signatures and checksums are made afresh over each mutated input, as
a modified client's would be, so that the fuzzer gets past them.
"""

import random
import sys
import tempfile
from pathlib import Path


def main():
    import atheris

    with atheris.instrument_imports(include=["p2pspite"]):  # so the product is imported only here
        from harness.fuzz.mutation import mutated
        from harness.fuzz.targets import TARGETS

    name, *flags = sys.argv[1:] or [""]
    if name not in TARGETS:
        sys.exit(f"{__doc__}\nTARGET is one of: {', '.join(TARGETS)}.")

    def mutate(data, most, seed):
        rng = random.Random(seed)
        return mutated(data, rng)[:most] if rng.random() < 0.8 else atheris.Mutate(data, most)

    targets = TARGETS[name]()
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(targets.samples(name)):
            Path(corpus, str(number)).write_bytes(sample)
        atheris.Setup([sys.argv[0], corpus, *flags], getattr(targets, name), custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
