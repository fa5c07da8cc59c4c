"""The `flexure` command."""

import signal
import sys

from . import _core


def main() -> None:
    # Python would note Ctrl-C and wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_core.main(["flexure", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
