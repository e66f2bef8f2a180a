"""Opens the Fitscope window from a checkout. `run.py` also installs what it needs."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[:0] = [str(Path(__file__).resolve().parent / root) for root in ("engine", "gui", "resources")]
    from fitscope_gui.launch import main

    sys.exit(main())
