"""Finds models, built in or the user's own: by name, by search words, or by formula."""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache

from fitscope.errors import InputError
from fitscope.formula import Node, parse, renamed, substitute, symbol, to_text
from fitscope.library.builtin import (
    MAX_DEGREE,
    builtin_models,
    builtin_named,
    degree_named,
    key_of,
    polynomial,
)
from fitscope.library.entry import LibraryModel
from fitscope.library.own import FORMULA_SIGNS, read_own_models
from fitscope.library.terms import additive_terms


def models(query: str = "") -> list[LibraryModel]:
    """The library, the user's own models first; or those that match every word of `query`, best first."""
    return matching([*read_own_models()[0].values(), *builtin_models()], query)


def matching(candidates: Iterable[LibraryModel], query: str) -> list[LibraryModel]:
    if (degree := degree_named(query)) is not None:
        return [polynomial(degree)] if degree <= MAX_DEGREE else []
    words = [key_of(word) for word in query.split()]
    if not words:
        return list(candidates)

    def closeness(model: LibraryModel) -> tuple[bool, ...]:
        name, tags = key_of(model.name), (model.name, model.family, model.words, *model.aliases)
        fields = [name, key_of("|".join(tags)), key_of("|".join([*tags, model.formula]))]
        return (name == key_of(query), *(all(word in text for word in words) for text in fields))

    return sorted((m for m in candidates if any(closeness(m))), key=closeness, reverse=True)


def find_model(name: str) -> LibraryModel:
    """The model with this name, in any case and spacing: "pseudo voigt", "4PL", "cubic", "poly7"."""
    name = str(name)
    if found := _named(name):
        return found
    close = _close_names(name) or [model.name for model in models(name)]
    advice = f" Did you mean {close[0]}?" if close else ""
    raise InputError(f"The library has no model called {name!r}.{advice}")


def model_meant_by(text: str, variables: Iterable[str] = ("x",)) -> LibraryModel | None:
    """The model that `text` names, or None where it is a formula. A misspelt name is refused."""
    if not isinstance(text, str) or FORMULA_SIGNS.search(text):
        return None
    if found := _named(text):
        return found
    # As a formula, "gausian" would be one parameter: a flat line, fitted without complaint.
    is_words = re.fullmatch(r"[^\W\d]{4}[\w\s\-–]*", text.strip())
    if is_words and not any(name in text for name in variables if name != "x") and "x" not in text.split():
        titles = (key_of(title) for model in builtin_models() for title in (model.name, model.family))
        if _close_names(text) or any(title.startswith(key_of(text)) for title in titles):
            return find_model(text)
    return None


def _named(name: str) -> LibraryModel | None:
    own = (model for model in read_own_models()[0].values() if key_of(model.name) == key_of(name))
    return builtin_named(name) or next(own, None)


def _close_names(name: str) -> list[str]:
    names = {key_of(model.name): model.name for model in models()}
    return [names[key] for key in get_close_matches(key_of(name), names, 1, 0.75)]


def model_with_formula(formula: str) -> LibraryModel | None:
    """The library model that this formula is, however it is spaced."""
    try:
        typed = parse(formula)
    except InputError:
        return None
    candidates = [*read_own_models()[0].values(), *builtin_models()]
    if typed.parameters:
        candidates.insert(0, polynomial(len(typed.parameters) - 1))
    return next((m for m in candidates if parse(m.formula).expression is typed.expression), None)


def meanings_of(formula: str) -> dict[str, str]:
    """What the parameters mean, as far as the library knows: all of a library model's, or those of peaks."""
    if model := model_with_formula(formula):
        return {name: meaning for name, meaning in model.meanings.items() if meaning}
    return {
        n: shape.meanings[_stem(n)]
        for term, shape in _peaks_in(formula)
        for n in term.names
        if _stem(n) != "x"
    }


def name_of(formula: str) -> str:
    """A short name for a formula: its model's, that of the peaks that it adds up, or its own start."""
    if model := model_with_formula(formula):
        return model.name
    shapes = Counter(shape.name for _, shape in _peaks_in(formula))
    return " + ".join(f"{n} × {name}" if n > 1 else name for name, n in shapes.items()) or formula[:40]


def _peaks_in(formula: str) -> list[tuple[Node, LibraryModel]]:
    try:
        terms = additive_terms(parse(formula).expression)
    except InputError:
        return []
    return [(term, shape) for term in terms if (shape := shape_of(term))]


def peak_shapes() -> list[LibraryModel]:
    """The shapes that a click can add."""
    return [model for model in builtin_models() if model.click]


def shape_of(term: Node) -> LibraryModel | None:
    """The peak shape that a term is, with or without numbers on its parameters' names."""
    if len(set(map(_stem, term.names))) < len(term.names):
        return None
    return _shapes_by_term().get(substitute(term, {symbol(n): symbol(_stem(n)) for n in term.names}))


def written_out(term: Node) -> str:
    """A term as text. A known shape keeps the library's spelling, such as `voigt`, which parsing expands."""
    shape = shape_of(term)
    return renamed(shape.peak_term, {_stem(name): name for name in term.names}) if shape else to_text(term)


@cache
def _shapes_by_term() -> dict[Node, LibraryModel]:
    return {parse(shape.peak_term).expression: shape for shape in peak_shapes()}


def _stem(name: str) -> str:
    return name.rstrip("0123456789")
