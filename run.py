"""Sets Fitscope up in .venv beside this file, then runs it.

python run.py [FILE ...]      opens the window
python run.py test [ARGS]     runs the tests, with no screen
python run.py lint            runs ruff, mypy and the import contracts
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
TOOLS = HOME / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(TOOLS / "python.exe" if os.name == "nt" else TOOLS / "python")


def call(*command: str, cwd: Path | None = None) -> None:
    if status := subprocess.call(command, cwd=cwd):
        sys.exit(status)


def set_up(extra: str) -> None:
    """Installs the project with one of its extras, unless that is done and nothing has changed."""
    made_for = HOME / f"python-{sys.version_info.major}.{sys.version_info.minor}"
    if not made_for.exists():
        # Debian's Python cannot put pip into an environment, so the pip that is here fills it.
        venv.create(HOME, clear=True, symlinks=os.name != "nt")
        made_for.touch()
    stamp = HOME / f"installed-{extra or 'app'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {HOME}. This takes a minute or two, once.", flush=True)
    project = f".[{extra}]" if extra else "."
    call(
        sys.executable, "-m", "pip", "--python", PYTHON, "install", "--quiet", "--editable", project, cwd=ROOT
    )
    call(PYTHON, "-m", "compileall", "-q", "engine", "gui", "resources", cwd=ROOT)
    stamp.write_text(wanted)


def main(args: list[str]) -> None:
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("Fitscope needs Python 3.15 or newer.")
    if args[:1] == ["test"]:
        set_up("test")
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        call(PYTHON, "-c", "import fitscope_gui.system as s; raise SystemExit(s.why_qt_cannot_start() or 0)")
        call(PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "8", *args[1:], cwd=ROOT)
    elif args[:1] == ["lint"]:
        set_up("lint")
        for tool, *options in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]):
            call(str(TOOLS / tool), *options, cwd=ROOT)
    else:
        set_up("")
        call(PYTHON, str(ROOT / "main.py"), *args)


if __name__ == "__main__":
    main(sys.argv[1:])
