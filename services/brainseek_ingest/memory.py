"""The workers of one machine share a budget of memory, since one volume can be 5 GB."""

import fcntl
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from brainseek.backend import Backend
from brainseek.imaging.volume import Header

_SLOT_BYTES = 256 << 20
_PEAK_PER_BYTE = 3


@contextmanager
def memory_for(backend: Backend, *headers: Header) -> Iterator[None]:
    """Waits until the largest volume fits. The budget is a set of file locks, which a dying process gives back."""
    slots = max(1, backend.settings.worker_memory // _SLOT_BYTES)
    needed = min(slots, math.ceil(_PEAK_PER_BYTE * max(header.nbytes for header in headers) / _SLOT_BYTES))
    folder = backend.settings.home / "locks"
    folder.mkdir(exist_ok=True)
    with ExitStack() as held:
        # Only one worker gathers at a time, so two never wait for each other's half.
        with (folder / "memory").open("a") as gate:
            fcntl.flock(gate, fcntl.LOCK_EX)
            while needed:
                for slot in range(slots):
                    lock = (folder / f"memory-{slot}").open("a")
                    try:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        lock.close()
                        continue
                    held.enter_context(lock)
                    if not (needed := needed - 1):
                        break
                else:
                    time.sleep(0.05)
        yield
