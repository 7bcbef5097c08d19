"""Printing a figure beside its target."""


def show(name: str, value: float, unit: str = "", *, most: float = 0, least: float = 0) -> None:
    verdict = ""
    if most or least:
        holds = value <= most if most else value >= least
        bound = f"at most {most:,g}" if most else f"at least {least:,g}"
        verdict = f"  ({'holds' if holds else 'MISSES'}: {bound})"
    number = f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
    print(f"{name:52}{number:>9} {unit}{verdict}", flush=True)
