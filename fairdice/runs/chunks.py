"""Cutting batches into chunks. A toss depends on its seed and number alone, so the cut changes no count."""

from collections.abc import Iterator, Sequence

from fairdice.runs.job import Batch

# The smallest chunk, for each second that chunks should take: on threads 8,192 tosses, which keep the
# fast engine's lanes full, and more on a cluster, where a chunk costs more to send.
_SMALLEST = {"fast": 40_960, "bullet": 40}
# A short chunk is a poor guide to the speed, so sizes grow by steps.
_MAX_GROWTH = 16


class Cutter:
    """Makes chunks one at a time, each sized by how long the last of its batch took."""

    def __init__(self, batches: Sequence[tuple[int, Batch]], slots: int, chunk_seconds: float) -> None:
        self._batches, self._slots, self._chunk_seconds = batches, slots, chunk_seconds
        self._sizes: dict[int, int] = {}

    def __iter__(self) -> Iterator[tuple[int, Batch]]:
        left = sum(batch.tosses for _, batch in self._batches)
        for index, batch in self._batches:
            smallest = max(1, round(_SMALLEST[batch.job.engine] * self._chunk_seconds))
            first, end = batch.first, batch.first + batch.tosses
            while first < end:
                # Chunks shrink towards the end, so that the workers finish together.
                size = max(smallest, min(self._sizes.get(index, 0), left // (2 * self._slots)))
                if end - first < size + smallest // 2:
                    size = end - first
                yield index, Batch(batch.job, size, first)
                first, left = first + size, left - size

    def took(self, index: int, tosses: int, seconds: float) -> None:
        self._sizes[index] = int(tosses * min(_MAX_GROWTH, self._chunk_seconds / max(seconds, 1e-9)))
