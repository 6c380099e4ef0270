"""Runs the command in its arguments, and kills it if standard input closes first.

This terminates a third-party program, such as the Scala compiler, even if the parent process is killed.
"""

import os
import subprocess
import sys
import threading

if __name__ == "__main__":
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)

    def kill_child_at_end_of_input() -> None:
        os.read(0, 1)
        child.kill()

    threading.Thread(target=kill_child_at_end_of_input, daemon=True).start()
    sys.exit(child.wait())
