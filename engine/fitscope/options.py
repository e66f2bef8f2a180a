"""How a problem is to be solved."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fitscope.errors import InputError
from fitscope.optimizers import OPTIMIZERS
from fitscope.optimizers.method import Setting
from fitscope.problem.inputs import as_number
from fitscope.words import listed

AUTO = "auto"
DEFAULT_SEED = 0


@dataclass(frozen=True)
class Options:
    method: str = AUTO
    settings: Mapping[str, float | None] = field(default_factory=dict)
    """Those of the method's own settings that differ from their defaults."""
    project: bool = False
    """Variable projection: solve the linear parameters exactly at every step."""
    check: bool = True
    max_steps: int | None = None
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        if self.method not in (AUTO, *OPTIMIZERS):
            known = ", ".join([AUTO, *OPTIMIZERS])
            raise InputError(f"There is no method {self.method!r}. Choose from {known}.")
        for name, count in (("max_steps", self.max_steps or 0), ("seed", self.seed)):
            if as_number(name, count) < 0 or count != int(count):
                raise InputError(f"{name} must be a whole number, zero or more, not {count!r}.")
        declared = {setting.name: setting for setting in self.declared}
        for name, value in self.settings.items():
            if value is not None and name not in declared:
                raise InputError(f"The method {self.method} has no setting {name}.{_owners(name)}")
            if value is not None:
                _check(declared[name], as_number(name, value))

    @property
    def declared(self) -> tuple[Setting, ...]:
        return () if self.method == AUTO else OPTIMIZERS[self.method].settings

    def all_settings(self) -> dict[str, float | None]:
        """Every setting of the method, defaults filled in, and the seed."""
        given = {name: float(value) for name, value in self.settings.items() if value is not None}
        return {setting.name: setting.default for setting in self.declared} | given | {"seed": self.seed}


def _owners(name: str) -> str:
    owners = [m.name for m in OPTIMIZERS.values() if any(setting.name == name for setting in m.settings)]
    return f" It belongs to {listed(owners, len(owners))}." if owners else ""


def _check(setting: Setting, value: float) -> None:
    if setting.positive and value <= 0:
        raise InputError(f"{setting.name} must be above zero, not {value:g}.")
    if not setting.lowest <= value <= setting.highest or (setting.whole and value % 1):
        kind = "a whole number" if setting.whole else "a number"
        top = f" to {setting.highest:g}" if setting.highest < float("inf") else " up"
        raise InputError(f"{setting.name} must be {kind} from {setting.lowest:g}{top}, not {value:g}.")
