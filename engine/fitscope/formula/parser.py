"""Turns a formula into an expression graph by recursive descent. Nothing is executed."""

import math
import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import reduce
from operator import mul
from typing import NoReturn

from fitscope.formula.expression import PI, Node, apply, number, symbol
from fitscope.formula.functions import ALSO_PARAMETERS, FUNCTIONS
from fitscope.formula.tokens import FormulaError, Token, tokenize
from fitscope.words import counted

MAX_NESTING = 50

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_OPERAND_STARTS = ("name", "quoted", "euler", "√", *_CLOSERS)
_SHORT_NAME = re.compile(r"[^\W\d](\d*|_\w+)")


class Parser:
    """One reading of one formula. After `parse`, `names` holds where each name first stands."""

    def __init__(self, text: str, variables: Collection[str]) -> None:
        self.text = text
        self.variables = variables
        self.tokens = tokenize(text)
        self.names: dict[str, Token] = {}
        self.declared: list[str] = []
        """The arguments on the left of `f(t) = ...`."""
        self._at = 0
        self._depth = 0
        self._bars = 0

    def parse(self) -> Node:
        self._skip_left_side()
        if self._next.kind == "end":
            self.fail("Type a formula, such as a*exp(-k*x) + c.", self._next)
        expression = self._conditional()
        if self._next.kind != "end":
            self._fail_on_leftover()
        return expression

    def fail(self, problem: str, first: Token, last: Token | None = None) -> NoReturn:
        raise FormulaError(problem, self.text, first.start, (last or first).end)

    @property
    def _next(self) -> Token:
        return self.tokens[self._at]

    def _take(self, *kinds: str) -> Token | None:
        if self._next.kind not in kinds:
            return None
        self._at += 1
        return self.tokens[self._at - 1]

    def _source(self, first: int, stop: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[stop - 1].end]

    def _skip_left_side(self) -> None:
        equals = next((i for i, token in enumerate(self.tokens) if token.kind in ("=", "~")), None)
        if equals is None:
            return
        left = self.tokens[:equals]
        shape = "".join("n" if token.kind in ("name", "quoted") else token.kind for token in left)
        if shape.count("(") > shape.count(")"):
            self.fail("To compare two values write ==.", self.tokens[equals])
        is_call = len(left) > 1 and left[0].text.lower() in FUNCTIONS.keys() - ALSO_PARAMETERS
        if is_call or not re.fullmatch(r"(n(\(n(,n)*\))?)?", shape):
            advice = "Only a name may stand left of =. Solve for y, or fit a column computed from y."
            self.fail(advice, left[0], left[-1])
        self.declared = [token.text for token in left[2::2]]
        self._at = equals + 1

    def _conditional(self) -> Node:
        self._descend()
        value = self._either()
        if self._take("?"):
            then = self._conditional()
            self._expect(":", "A choice needs both branches: condition ? a : b.")
            value = apply("if", value, then, self._conditional())
        elif self._at_infix_if():
            self._at += 1
            condition = self._either()
            self._expect("else", "A choice needs both branches: a if condition else b.")
            value = apply("if", condition, value, self._conditional())
        self._depth -= 1
        return value

    def _at_infix_if(self) -> bool:
        return self._next.text == "if" and any(token.kind == "else" for token in self.tokens[self._at :])

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self.fail(f"The formula is nested more than {MAX_NESTING} deep.", self._next)

    def _expect(self, kind: str, problem: str) -> None:
        if not self._take(kind):
            self.fail(problem, self._next)

    def _either(self) -> Node:
        value = self._both()
        while self._take("or"):
            value = apply("max", value, self._both())
        return value

    def _both(self) -> Node:
        value = self._comparison()
        while self._take("and"):
            value = value * self._comparison()
        return value

    def _comparison(self) -> Node:
        left, tests = self._sum(), []
        while sign := self._take(*_COMPARISONS):
            right = self._sum()
            tests.append(apply(sign.kind, left, right))
            left = right
        return reduce(mul, tests) if tests else left

    def _sum(self) -> Node:
        value = self._product()
        while sign := self._take("+", "-"):
            value = apply("add" if sign.kind == "+" else "sub", value, self._product())
        return value

    def _product(self) -> Node:
        value, divisor = self._signed(), None
        while True:
            if sign := self._take("*", "/"):
                divisor = self._at if sign.kind == "/" else None
                value = apply("mul" if sign.kind == "*" else "div", value, self._signed())
            elif self._at_unmarked_factor():
                start, factor = self._at, self._power()
                if divisor is not None:
                    self._check_unmarked_divisor(divisor, start)
                value, divisor = value * factor, None
            else:
                return value

    def _at_unmarked_factor(self) -> bool:
        opens_bars = self._next.kind == "|" and not self._bars
        return (self._next.kind in _OPERAND_STARTS or opens_bars) and not self._at_infix_if()

    def _check_unmarked_divisor(self, divisor: int, factor: int) -> None:
        """People read 1/2x both ways. Only `1/2 x` and `a/(b + c) x` are plain enough to accept."""
        before, after = self.tokens[factor - 1], self.tokens[factor]
        is_fraction = factor == divisor + 1 and before.kind == self.tokens[divisor - 2].kind == "number"
        if (is_fraction or before.kind == ")") and after.start > before.end:
            return
        a, b = self._source(divisor, factor), self._source(factor, self._at)
        advice = f"This can be read two ways. Write /({a}*{b}) to divide by both, or /{a}*{b}."
        self.fail(advice, self.tokens[divisor - 1], self.tokens[self._at - 1])

    def _signed(self) -> Node:
        negative = False
        while sign := self._take("+", "-"):
            negative ^= sign.kind == "-"
        return -self._power() if negative else self._power()

    def _power(self) -> Node:
        is_e = self._next[:2] == ("name", "e") and self.tokens[self._at + 1].kind == "^"
        if is_e and "e" not in self.variables:
            self._at += 2
            return apply("exp", self._exponent(of_constant=True))
        is_euler, base = self._next.kind == "euler", self._operand()
        if not self._take("^"):
            return base
        exponent = self._exponent(of_constant=is_euler or base.op == "number")
        return apply("exp", exponent) if is_euler else base**exponent

    def _exponent(self, of_constant: bool) -> Node:
        self._descend()
        start, exponent = self._at, self._signed()
        self._depth -= 1
        last = self.tokens[self._at - 1]
        runs_on = self._next.kind == "name" and self._next.text.lower() not in FUNCTIONS
        if of_constant and runs_on and last.kind not in _CLOSERS.values() and not self._at_infix_if():
            a, b = self._source(start, self._at), self._next.text
            advice = f"This can be read two ways. Write ^({a}*{b}) to raise to both, or ^{a}*{b}."
            self.fail(advice, self.tokens[start], self._next)
        return exponent

    def _operand(self) -> Node:
        token = self._next
        if self._take("number"):
            if math.isinf(float(token.text)):
                self.fail("This number is too large: the limit is about 1e308.", token)
            return number(float(token.text))
        if self._take("euler"):
            return number(math.e)
        if self._take("quoted"):
            if token.text not in self.variables:
                close = get_close_matches(token.text, list(self.variables), 1)
                self.fail(f'There is no column "{token.text}".' + _did_you_mean(close), token)
            return self._symbol(token)
        if self._take("name"):
            return self._named(token)
        if self._take("√"):
            self._descend()
            root = apply("sqrt", self._operand())
            self._depth -= 1
            return root
        if self._take("|"):
            self._bars += 1
            inside = self._conditional()
            self._bars -= 1
            self._expect("|", "This absolute value lacks its closing |.")
            return apply("abs", inside)
        if token.kind == "end":
            before = self.tokens[self._at - 1]
            self.fail(f"The formula ends after {before.text}. Add a number or a name.", before)
        if token.kind not in _CLOSERS:
            self.fail(f"A number or a name is missing before {token.text}.", token)
        return self._bracketed(is_call=False)[0]

    def _bracketed(self, is_call: bool) -> list[Node]:
        opener, bars = self._next, self._bars
        self._at, self._bars = self._at + 1, 0
        items = [self._conditional()]
        while is_call and self._take(","):
            items.append(self._conditional())
        closer = _CLOSERS[opener.kind]
        if self._next.kind in ("end", *_CLOSERS.values()) and self._next.kind != closer:
            self.fail(f"This {opener.kind} is never closed. Add a {closer}.", opener)
        if not self._take(closer):
            self._fail_on_leftover()
        self._bars = bars
        return items

    def _named(self, token: Token) -> Node:
        name, lower = token.text, token.text.lower()
        has_bracket = self._next.kind in _CLOSERS
        if has_bracket and lower in FUNCTIONS:
            return self._call(token)
        if name in self.variables:
            return self._symbol(token)
        if lower in ("pi", "π"):
            if has_bracket and self.tokens[self._at + 1].kind == ")":  # a spreadsheet's PI()
                self._at += 2
            return PI
        is_function = lower in FUNCTIONS and lower not in ALSO_PARAMETERS
        if is_function and (name == lower or self._next.kind in ("name", "number", "^")):
            self.fail(f"{name} is a function and needs brackets: {name}(x), or {name}(x)^2.", token)
        if has_bracket and self._next.start == token.end and not _SHORT_NAME.fullmatch(name):
            close = _did_you_mean(_likely_calls(name))
            self.fail(f"There is no function {name}.{close} To multiply, write {name}*(...).", token)
        return self._symbol(token)

    def _symbol(self, token: Token) -> Node:
        self.names.setdefault(token.text, token)
        return symbol(token.text)

    def _call(self, token: Token) -> Node:
        function, args = FUNCTIONS[token.text.lower()], self._bracketed(is_call=True)
        if not function.fewest <= len(args) <= function.most:
            count = function.fewest if len(args) < function.fewest else function.most
            problem = f"{token.text} takes {counted(count, 'value')}, not {len(args)}."
            self.fail(problem + " Decimals take a point." * (len(args) > count), token)
        return function.build(*args)

    def _fail_on_leftover(self) -> NoReturn:
        token = self._next
        if token.kind in _CLOSERS.values():
            self.fail(f"This {token.kind} closes nothing. Remove it, or add its opening bracket.", token)
        advice = {
            "number": f"An operator is missing before {token.text}. Add * or ^.",
            ",": "A comma only separates a function's values. Decimals take a point: 1.5.",
            "=": "A formula has only one =. To compare two values write ==.",
        }
        self.fail(advice.get(token.kind, f"{token.text} is out of place here."), token)


def _likely_calls(name: str) -> list[str]:
    run_together = [f"{name[:i]}*{name[i:]}" for i in range(1, len(name)) if name[i:] in FUNCTIONS]
    return run_together or get_close_matches(name.lower(), FUNCTIONS, 1)


def _did_you_mean(candidates: list[str]) -> str:
    return f" Did you mean {candidates[0]}?" if candidates else ""
