"""LaTeX that needs no package: expressions, names, numbers, and text that stays text."""

import re
import unicodedata
from collections.abc import Mapping
from typing import ClassVar

from fitscope.formula.render import ATOM, POWER, PRODUCT, SIGNED, Notation, Written

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_GREEK_NAMES = f"{_SMALL} phi chi psi omega {_CAPITAL}".split()


def _letter(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


_GREEK = {_letter(name): name for name in _GREEK_NAMES} | {"µ": "mu", "\u2126": "Omega"}
_IN_TEXT = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`"}  # [ and * would be taken as options of a \\ before them
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    | {"±": r"$\pm$", "×": r"$\times$", "−": "$-$", "∞": r"$\infty$", "≤": r"$\le$", "≥": r"$\ge$"}
    | {"⁻": "$^-$", "≈": r"$\approx$", "√": r"$\surd$"}
    | {sign: f"$^{digit}$" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {sign: f"$_{digit}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)
_OWN_COMMAND = {"sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "min", "max"}
_COMMANDS = {
    **{name: "\\" + name for name in _OWN_COMMAND},
    **{f"a{name}": rf"\arc{name}" for name in ("sin", "cos", "tan")},
    **{"log": r"\ln", "log2": r"\log_2", "log10": r"\log_{10}", "gamma": r"\Gamma", "j0": "J_0", "j1": "J_1"},
}
_COMPARISONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}


def latex_text(text: str) -> str:
    return text.translate(_IN_TEXT)


def latex_name(name: str) -> str:
    """A name for math mode: `tau_1` is a tau with a subscript."""
    if match := re.fullmatch(r"([^\W\d_]+)(?:_?([0-9]+)|_([^\W_]+))", name):
        return f"{_word(match[1])}_{{{_word(match[2] or match[3])}}}"
    return _word(name)


def _word(word: str) -> str:
    if _GREEK.get(word, word) in _GREEK_NAMES:
        return "\\" + _GREEK.get(word, word)
    if re.fullmatch("[A-Za-z]|[0-9]+", word):
        return word
    return rf"\mathrm{{{word}}}" if re.fullmatch("[A-Za-z0-9]+", word) else rf"\mbox{{{latex_text(word)}}}"


def latex_number(text: str) -> str:
    """A number written the Python way, for math mode."""
    text = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
    return text.replace("inf", r"\infty").replace("nan", r"\mathrm{NaN}")


class Latex(Notation):
    pi = r"\pi"
    brackets = r"\left({}\right)"
    calls: ClassVar[Mapping[str, str]] = {
        "sqrt": r"\sqrt{{{0}}}",
        "cbrt": r"\sqrt[3]{{{0}}}",
        "abs": r"\left|{0}\right|",
        "floor": r"\left\lfloor {0}\right\rfloor",
        "ceil": r"\left\lceil {0}\right\rceil",
        "if": r"\left\{{\begin{{array}}{{ll}}{1} & \mbox{{if }} {0} \\ "
        r"{2} & \mbox{{otherwise}}\end{{array}}\right.",
    }

    def number(self, value: float) -> Written:
        text, binding = super().number(value)
        return Written(latex_number(text), PRODUCT if "e" in text else binding)

    def symbol(self, name: str) -> str:
        return latex_name(name)

    def negative(self, operand: Written) -> Written:
        return Written("-" + self.bracketed(operand, SIGNED + operand.text.startswith("-")), SIGNED)

    def power(self, base: Written, exponent: Written) -> Written:
        return Written(f"{self.bracketed(base, ATOM)}^{{{exponent.text}}}", POWER)

    def product(self, left: Written, right: Written) -> Written:
        needs_dot = right.binding > PRODUCT and re.match(r"\d|\\frac", right.text)
        return self.infix(left, r" \cdot " if needs_dot else r"\,", right, PRODUCT)

    def quotient(self, left: Written, right: Written) -> Written:
        return Written(rf"\frac{{{left.text}}}{{{right.text}}}", POWER)

    def comparison(self, left: Written, sign: str, right: Written) -> Written:
        return super().comparison(left, _COMPARISONS.get(sign, sign), right)

    def call(self, name: str, args: list[Written]) -> Written:
        command = _COMMANDS.get(name) or rf"\mathrm{{{latex_text(name)}}}"
        return Written(command + self.brackets.format(", ".join(arg.text for arg in args)))
