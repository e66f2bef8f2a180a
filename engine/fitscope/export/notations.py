"""Expressions as Python code and as spreadsheet formulas."""

import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from fitscope.data.table import unique_names
from fitscope.errors import InputError
from fitscope.formula.operations import OPERATIONS, Special
from fitscope.formula.render import ATOM, SIGNED, Notation, Written

_TRIGONOMETRY = ("sin", "cos", "tan", "sinh", "cosh", "tanh")


def python_names(names: Iterable[str]) -> list[str]:
    """Distinct identifiers, as close to these names as is safe."""
    words = (re.sub(r"\W", "_", name, flags=re.ASCII) for name in names)
    words = (word if word[:1].isalpha() else f"v{word}" for word in words)
    reserved = {*keyword.kwlist, "np", "special", "float"}
    return unique_names(word + "_" * (word in reserved) for word in words)


class Python(Notation):
    pi = "np.pi"
    raised = "**"
    calls: ClassVar[Mapping[str, str]] = {
        "sinc": "np.sinc(({0})/np.pi)",
        "faddeeva_re": "special.wofz({0} + 1j*({1})).real",
        "faddeeva_im": "special.wofz({0} + 1j*({1})).imag",
    }

    def __init__(self, variables: Sequence[str]) -> None:
        self.names = dict(zip(variables, python_names(variables), strict=True))

    def number(self, value: float) -> Written:
        text, binding = super().number(value)
        return Written(text if abs(value) < 100 else repr(value), binding)  # numpy refuses huge integers

    def symbol(self, name: str) -> str:
        return self.names[name]

    def comparison(self, left: Written, sign: str, right: Written) -> Written:
        return Written(f"np.where({super().comparison(left, sign, right).text}, 1.0, 0.0)")

    def call(self, name: str, args: list[Written]) -> Written:
        function = OPERATIONS[name].evaluate
        full = f"special.{function.name}" if isinstance(function, Special) else f"np.{function.__name__}"
        return super().call(full, args)


class Spreadsheet(Notation):
    """For Excel, LibreOffice Calc and Google Sheets. The variables stand in row 2, from column A on."""

    pi = "PI()"
    calls: ClassVar[Mapping[str, str]] = {
        **{name: name.upper() + "({0})" for name in (*_TRIGONOMETRY, *(f"a{n}" for n in _TRIGONOMETRY))},
        **{name: name.upper() + "({0})" for name in ("exp", "sqrt", "abs", "sign", "log10", "erf", "erfc")},
        "gamma": "GAMMA({0})",
        "lgamma": "IF({0}>0,GAMMALN({0}),LN(ABS(GAMMA({0}))))",
        "log": "LN({0})",
        "log2": "LOG({0},2)",
        "log1p": "(2*ATANH(({0})/(2 + ({0}))))",  # these two forms keep their digits near zero
        "expm1": "(TANH(({0})/2)*(EXP({0}) + 1))",
        "cbrt": "(SIGN({0})*ABS({0})^(1/3))",
        "floor": "INT({0})",
        "ceil": "(-INT(-1*({0})))",
        "atan2": "ATAN2({1},{0})",
        "sinc": "IF({0}=0,1,SIN({0})/({0}))",
        "erfcx": "IF({0}<25,EXP(({0})^2)*ERFC({0}),1/SQRT(PI())/({0} + 0.5/({0} + 1/({0} + 1.5/({0})))))",
        "j0": "BESSELJ({0},0)",
        "j1": "BESSELJ({0},1)",
        "min": "MIN({0},{1})",
        "max": "MAX({0},{1})",
        "if": "IF({0},{1},{2})",
    }

    def __init__(self, variables: Sequence[str]) -> None:
        self._variables = list(variables)

    def number(self, value: float) -> Written:
        text, binding = super().number(value)
        return Written(text.upper(), binding)

    def symbol(self, name: str) -> str:
        letters, count = "", self._variables.index(name) + 1
        while count:
            count, rest = divmod(count - 1, 26)
            letters = chr(ord("A") + rest) + letters
        return f"{letters}2"

    def negative(self, operand: Written) -> Written:
        # A spreadsheet reads -x^2 as (-x)^2.
        return Written("-" + self.bracketed(operand, ATOM), SIGNED)

    def comparison(self, left: Written, sign: str, right: Written) -> Written:
        test = super().comparison(left, {"==": "=", "!=": "<>"}.get(sign, sign), right)
        return Written(f"IF({test.text},1,0)")

    def call(self, name: str, args: list[Written]) -> Written:
        function = "the Voigt profile" if name.startswith("faddeeva") else name
        raise InputError(f"Spreadsheets have no function for {function}. Export the curve as CSV instead.")
