"""The local optimizers. To add one, write its file and list it here."""

from fitscope.optimizers import gd, lm
from fitscope.optimizers.method import Method

OPTIMIZERS: dict[str, Method] = {method.name: method for method in (lm.METHOD, gd.METHOD)}
