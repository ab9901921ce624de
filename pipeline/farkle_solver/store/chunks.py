"""How an axis is cut into chunks."""

from dataclasses import dataclass

Position = tuple[int, ...]  # a chunk's place along each axis that is cut


@dataclass(frozen=True)
class Axis:
    length: int
    chunk_steps: int

    @property
    def count(self) -> int:
        """Of its chunks."""
        return -(-self.length // self.chunk_steps)

    def span(self, chunk: int) -> range:
        """The indices in a chunk."""
        first = chunk * self.chunk_steps
        return range(first, min(first + self.chunk_steps, self.length))

    def cuts(self, span: range) -> list[tuple[int, slice]]:
        """The chunks that some indices lie in, each with the indices' place in it."""
        size = self.chunk_steps
        return [
            (chunk, slice(max(span.start - chunk * size, 0), span.stop - chunk * size))
            for chunk in range(span.start // size, span[-1] // size + 1)
        ]
