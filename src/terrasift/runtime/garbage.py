"""Short processes would spend a fifth of their time scanning libraries for garbage."""

import atexit
import gc


def collect_seldom() -> None:
    """For a process that is terrasift's own. What is left at its end is not scanned at all."""
    gc.freeze()
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
