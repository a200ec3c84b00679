"""A film's pictures, packed away for an encoder that cannot take them as they come."""

import contextlib
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

MOST_IN_MEMORY = 16_000_000  # bytes. A longer film moves to a temporary file.


class Reel:
    """Pictures of one shape, packed into `file` and read back one at a time."""

    def __init__(self, pictures: Iterable[np.ndarray], file: IO[bytes]) -> None:
        self.file, self.places = file, [0]
        for picture in pictures:
            self.shape = picture.shape
            try:
                file.write(zlib.compress(picture.tobytes(), 1))
                file.flush()
            except OSError as error:
                with contextlib.suppress(OSError):  # Closing tries the same write again.
                    file.close()
                words = f"{error.strerror}, in the temporary folder"
                raise OSError(error.errno, words, tempfile.gettempdir()) from None
            self.places.append(file.tell())

    def __len__(self) -> int:
        return len(self.places) - 1

    def __getitem__(self, number: int) -> np.ndarray:
        self.file.seek(self.places[number])
        packed = self.file.read(self.places[number + 1] - self.places[number])
        return np.frombuffer(zlib.decompress(packed), np.uint8).reshape(self.shape)

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[number] for number in range(len(self)))


@contextlib.contextmanager
def reel_of(pictures: Iterable[np.ndarray]) -> Iterator[Reel]:
    """A Reel that lasts as long as the block."""
    with tempfile.SpooledTemporaryFile(MOST_IN_MEMORY) as file:
        yield Reel(pictures, file)
