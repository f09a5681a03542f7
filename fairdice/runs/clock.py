"""How long the tossing took, whatever else went on."""

from collections import deque


class BusyClock:
    """Adds up the time during which at least one worker was tossing."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._spans: deque[tuple[float, float]] = deque(maxlen=4096)  # the latest, disjoint and in order

    def add(self, start: float, end: float) -> None:
        """Count a span. Spans come in the order of their ends."""
        while self._spans and self._spans[-1][1] >= start:
            earlier_start, earlier_end = self._spans.pop()
            self.seconds -= earlier_end - earlier_start
            start, end = min(start, earlier_start), max(end, earlier_end)
        self._spans.append((start, end))
        self.seconds += end - start
