"""Runs a shell command at an exact moment of a run: the first audit event that names a path.

The command is in the run's process group, so `kill -s KILL 0` ends that run and nothing else.
"""

import os
import sys

EVENT, PATH, ACTION, SPRUNG = os.environ["TRAP"].split("\n")


def spring(event, arguments):
    if event == EVENT and PATH in str(arguments) and not os.access(SPRUNG, os.F_OK):
        os.close(os.open(SPRUNG, os.O_CREAT))
        os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", ACTION], os.environ), 0)


sys.addaudithook(spring)
