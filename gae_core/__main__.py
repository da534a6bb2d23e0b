"""``python -m gae_core`` is the ``gae-lab`` command."""

import sys

from gae_core._cli.commands import main

if __name__ == "__main__":
    sys.exit(main())
