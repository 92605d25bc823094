"""What each Python process of the tests and of .ci/run does first. They put this on PYTHONPATH.

Most live for a second or two, and would spend a third of it collecting garbage: among the modules
that they import, where there is none, and at their exit.
"""

import atexit
import gc
import os
import sys

gc.set_threshold(200_000)
atexit.register(gc.freeze)

if "TRAP" in os.environ:
    import trap  # noqa: F401
elif "WARM" in os.environ:
    import warm

    warm.hand_over(sys.orig_argv[1:])
