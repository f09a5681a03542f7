"""What every simulated figure carries, in words: its table, throw, engine and seed."""

from collections.abc import Iterable


def condition_facts(table: object, throw: object, engine: str, seed: int) -> list[tuple[str, str]]:
    return [("Table", str(table)), ("Throw", str(throw)), ("Engine", f"{engine}, seed {seed}")]


def facts_text(facts: Iterable[tuple[str, str]]) -> str:
    """A name and its value on each line."""
    return "\n".join(f"{name}: {value}" for name, value in facts)
