"""Parses a query. The parser knows nothing of the index, and treats invalid syntax as text."""

from __future__ import annotations

import re
from collections.abc import Collection

from searchkit.config.searchd import SearchConfig
from searchkit.errors import QueryError
from searchkit.search.query.tree import (
    FIELDS,
    FILTERS,
    Clause,
    Filter,
    Node,
    Words,
    asks_for_something,
    only_filters,
)
from searchkit.text.analysis import emoji_in

OPERATORS = ("AND", "OR", "NOT")
_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»＂", '"'))
_TOKEN = (
    r'([+-](?=[\w"(]))?(?:((?iu:%s)):(?=[^\s:)]))?'
    r'(?:"([^"]*)"|(\()|((?:AND|OR|NOT)(?=\()|[^\s"]*?\)(?=(?:AND|OR|NOT)\b)'
    r'|(?:[^\s"]|(?<=[0-9])"(?![^\sx"]+ ))+))'  # a number may have an inch mark
)


class _Token:
    """A token whose `kind` is `(`, `)` or an operator, or is empty if it has a `node`."""

    def __init__(
        self, kind: str, sign: str = "", node: Node | None = None, field: str = ""
    ) -> None:
        self.kind = kind
        self.sign = sign
        self.node = node
        self.field = field


def parse(
    text: str,
    mode: str,
    config: SearchConfig,
    fields: tuple[str, ...] = (),
    narrows: bool = False,
    page_fields: Collection[str] = (),
    has_operators: bool = True,
) -> Clause:
    """Return the tree of a query, or raise QueryError.

    `fields` confines the words that name no field themselves. A query that `narrows` an earlier one
    is allowed to have nothing but forbidden words.
    """
    if len(text) > config.max_query_length:
        raise _too("long", config.max_query_length, "characters", "MaxRequestLength")
    text = "".join(
        letter if letter.isprintable() or letter in "\xad\u200c\u200d" else " " for letter in text
    )
    if mode == "phrase":
        tokens = [_Token("", "+", Words(text.strip(), phrase=True))] if _has_letters(text) else []
    else:
        tokens = _balanced(_tokens(text.translate(_QUOTES), config, (*FILTERS, *page_fields)))
        tokens = _with_operators(tokens, mode) if has_operators else tokens
    leaves = [token.node for token in tokens if token.node]
    size = sum(len(leaf.text.split()) if isinstance(leaf, Words) else 1 for leaf in leaves)
    if size > config.max_terms:
        raise _too("long", config.max_terms, "terms", "MaxTerms")
    clause = _Parser(tokens, mode, config.max_nesting).sequence(fields, 0)
    if (clause.forbidden or clause.required) and not (narrows or asks_for_something(clause)):
        if any(token.kind == "NOT" for token in tokens):  # as in NOT NULL
            return parse(text, mode, config, fields, narrows, page_fields, has_operators=False)
        raise QueryError("The query only forbids", "add a word to look for.", code="only_forbidden")
    return clause


def around_operators(text: str) -> list[str]:
    """Return each AND, OR and NOT with its neighbours, if the query has no other syntax."""
    words = text.split()
    if set(words).isdisjoint(OPERATORS) or re.search(r'["“”()]|(?:^| )[-+]\w', text):
        return []
    places = [at for at, word in enumerate(words) if word in OPERATORS]
    return [" ".join(words[max(at - 1, 0) : at + 2]) for at in places]


def _too(what: str, limit: int, unit: str, key: str) -> QueryError:
    cure = f"keep it within {limit:,} {unit} ({key})."
    return QueryError(f"The query is too {what}", cure, code="limit", unit=unit, number=limit)


def _has_letters(text: str) -> bool:
    return any(map(str.isalnum, text)) or bool(emoji_in(text))


def _tokens(text: str, config: SearchConfig, filters: tuple[str, ...]) -> list[_Token]:
    tokens = []
    for match in re.finditer(_TOKEN % "|".join(FIELDS + filters), text, re.ASCII):
        sign, name, phrase, opening, word = match.groups("")
        name = name.lower()
        if opening:
            tokens.append(_Token("(", sign, field=name if name in FIELDS else ""))
            continue
        word, closings = _without_closings(word)
        if not sign and name not in filters and word[:1] in ("+", "-") and word[1:2].isalnum():
            sign, word = word[0], word[1:]  # before a letter beyond ASCII
        if name in filters and (word or phrase):
            tokens.append(_Token("", sign, Filter(name, word or phrase.strip())))
        elif _has_letters(word or phrase):
            words = Words(word or phrase.strip(), (name,) if name else (), phrase=not word)
            words.position = match.start()
            _note_prefix(words, config.shortest_prefix)
            tokens.append(_Token("", sign, words))
        tokens += [_Token(")") for _ in range(closings)]
    return tokens


def _without_closings(word: str) -> tuple[str, int]:
    """Return the word without unmatched closing brackets, and their number. `print()` is whole."""
    closings = max(min(len(word) - len(word.rstrip(")")), word.count(")") - word.count("(")), 0)
    return word[: len(word) - closings], closings


def _note_prefix(words: Words, shortest: int) -> None:
    """Turn a word that ends in `*` into a prefix, in place."""
    fixed = words.text.rstrip("*")
    if words.phrase or fixed == words.text or fixed.startswith("*"):
        return
    if not _has_letters(fixed.rstrip("._-")[-2:]) or fixed[-1] in "()[]{}<>":
        return
    if len(fixed) < shortest:
        raise QueryError(
            f"The prefix in {words.text} is too short",
            f"give at least {shortest} letters before the * (MinFixedPatternLength).",
            code="short_prefix",
            number=shortest,
        )
    words.text, words.prefix = fixed, True


def _balanced(tokens: list[_Token]) -> list[_Token]:
    """Return the tokens without brackets that have no partner or nothing between them."""
    kept: list[_Token] = []
    open_ones: list[_Token] = []
    for token in tokens:
        if token.kind == "(":
            open_ones.append(token)
        elif token.kind == ")":
            if not open_ones:
                continue
            if open_ones.pop() is kept[-1]:
                kept.pop()
                continue
        kept.append(token)
    unclosed = set(open_ones)
    return [token for token in kept if token not in unclosed]


def _with_operators(tokens: list[_Token], mode: str) -> list[_Token]:
    """Turn AND, OR and NOT into operators, but only where they have their operands."""
    names = [_operator_name(token, mode) for token in tokens]
    for at, name in enumerate(names):
        has_right = at + 1 < len(tokens) and tokens[at + 1].kind != ")"
        has_left = at > 0 and tokens[at - 1].kind in ("", ")")
        if name and has_right and (has_left or name == "NOT"):
            tokens[at] = _Token(name)
    return tokens


def _operator_name(token: _Token, mode: str) -> str:
    words = token.node
    if token.sign or not isinstance(words, Words) or words.phrase or words.fields or words.prefix:
        return ""
    any_case = mode == "all" and words.text.upper() in ("AND", "OR")
    return words.text.upper() if any_case or words.text in OPERATORS else ""


class _Parser:
    def __init__(self, tokens: list[_Token], mode: str, max_nesting: int) -> None:
        self.tokens = [*tokens, _Token(")")][::-1]
        self.mode = mode
        self.max_nesting = max_nesting

    def sequence(self, fields: tuple[str, ...], depth: int) -> Clause:
        """Parse operands up to a closing bracket. Their signs hold for the whole sequence."""
        if depth > self.max_nesting:
            raise _too("deeply nested", self.max_nesting, "brackets", "MaxNesting")
        clause = Clause()
        while self.tokens[-1].kind != ")":
            branches = [self._conjunction(fields, depth)]
            while self.tokens[-1].kind == "OR":
                self.tokens.pop()
                branches.append(self._conjunction(fields, depth))
            if len(branches) > 1:
                self._place(clause, "", Clause(optional=[_joined(branch) for branch in branches]))
                continue
            operands = branches[0]
            wanted = [operand for operand in operands if operand[0] != "-"]
            clause.forbidden += [node for sign, node in operands if sign == "-"]
            if len(wanted) == 1 or self.mode == "all":
                for sign, node in wanted:
                    self._place(clause, sign, node)
            elif wanted:
                self._place(clause, "+" if any(sign for sign, _ in wanted) else "", _joined(wanted))
        self.tokens.pop()
        return clause

    def _place(self, clause: Clause, sign: str, node: Node) -> None:
        needed = sign or self.mode == "all" or only_filters(node) or not asks_for_something(node)
        (clause.required if needed else clause.optional).append(node)

    def _conjunction(self, fields: tuple[str, ...], depth: int) -> list[tuple[str, Node]]:
        operands = [self._operand(fields, depth)]
        while True:
            following = self.tokens[-1]
            plain = following.kind in ("", "(") and not following.sign
            adjoining = plain and not isinstance(following.node, Filter)
            if following.kind == "AND":
                self.tokens.pop()
            elif following.kind != "NOT" and not (
                self.mode == "all" and adjoining and not only_filters(operands[-1][1])
            ):
                return operands
            operands.append(self._operand(fields, depth))

    def _operand(self, fields: tuple[str, ...], depth: int) -> tuple[str, Node]:
        negations = 0
        while (token := self.tokens.pop()).kind == "NOT":
            negations += 1
        node = token.node or _simplest(
            self.sequence((token.field,) if token.field else fields, depth + 1)
        )
        if isinstance(node, Words):
            node.fields = node.fields or fields
        if negations % 2:
            return ("+" if token.sign == "-" else "-"), node
        return token.sign, node


def _joined(operands: list[tuple[str, Node]]) -> Node:
    required = [node for sign, node in operands if sign != "-"]
    return _simplest(Clause(required, [], [node for sign, node in operands if sign == "-"]))


def _simplest(clause: Clause) -> Node:
    wanted = clause.required + clause.optional
    return wanted[0] if len(wanted) == 1 and not clause.forbidden else clause
