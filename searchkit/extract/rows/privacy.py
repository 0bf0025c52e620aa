"""Tells which rows and columns of an export its site would not show.

The rules err towards hiding. What they hide is reported, and an option publishes it. Shops' exports
have rules of their own, in `shops.py`. Columns are named here as `cells.words_of` gives them.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from searchkit.extract.rows import values
from searchkit.extract.rows.cells import MOST_COLUMNS, READERS, words_of

_HIDDEN_STATES = frozenset(
    "draft auto-draft private hidden unpublished trash trashed deleted inactive disabled".split()
)
_NO = frozenset("false f 0 0.0 -1 no n off nein falsch non faux falso ложь нет".split())
_YES = frozenset("true t 1 1.0 -1 yes y x on ja wahr oui vrai sí verdadero истина да".split())
# Some systems wrap a row's own columns in an object.
_WRAPPED = re.compile(r"(?:attributes|fields|data|meta|properties) ")


def _is_set(value: str) -> bool:
    """A time of deletion says yes too."""
    return value not in _NO and not values.is_blank(value)


def _is_hidden_state(value: str) -> bool:
    return value in _HIDDEN_STATES or value in ("catalog", "unlisted", "not visible individually")


# By a column's name: whether a value, in small letters, hides its row. WooCommerce names its
# columns in the shop's own language.
_HIDING: dict[str, Callable[[str], bool]] = {
    "post status": lambda value: value not in ("publish", "published", "inherit"),
    "post password": bool,
    "(?:(?:product|page|item|publish|publishing|publication) )?(?:status|state)": (
        _HIDDEN_STATES.__contains__
    ),
    "(?:catalog )?visibility|(?:visibili|sichtbarkeit|zichtbaar).* [ck]atalog.*": _is_hidden_state,
    "(?:is ?)?(?:published|publish|visible|active|public|enabled)"
    "|veroffentlicht|publie|publicado|pubblicato|gepubliceerd": (_NO | _HIDDEN_STATES).__contains__,
    "(?:is ?)?(?:draft|hidden|private|unpublished)": _YES.__contains__,
    "(?:is ?)?(?:deleted|trashed)(?: at| on| date)*": _is_set,
}


@lru_cache(4 * MOST_COLUMNS)
def hiding_test(name: str) -> Callable[[str], bool] | None:
    """Return what tells if a value hides its row, if this column can do that."""
    words = _WRAPPED.sub("", words_of(name), count=1)
    return next((test for names, test in _HIDING.items() if re.fullmatch(names, words)), None)


def as_said(value: str) -> str:
    return normalize("NFKC", value).lower().strip(".!'\" ") or value


def is_hidden(item: Mapping[Any, Any]) -> bool:
    """Return True for an object within a row that says that it is not public."""
    stated = ((hiding_test(str(name)), value) for name, value in item.items())
    return any(
        hides(as_said(str(value)))
        for hides, value in stated
        if hides and isinstance(value, str | int) and value != ""
    )


_NOTES = "(?:notes?|comments?|remarks?|memos?)"
_NUMBER = "(?:number|num|no|nr|id|code)"
# By what a column seems to hold: words of its name.
_INTERNAL_NAMES = {
    "a cost or a margin": (
        r"(?<!shipping )(?<!delivery )(?!shipping|delivery)\w*costs?(?:price)?"
        r"(?! per (?:night|day|person))|cogs|\w*margins?|mark ?up"
        r"|(?<!non )(?<!for )profits?|commission|wholesale\w*|ek|einkauf\w*|marge|cost[eo]|cout"
        r"|(?:purchase|purchasing|buy|buying|trade|dealer|vendor) ?price|prix d achat"
        r"|себестоимость|закуп\w+|\w*(?:原価|仕入|成本)\w*"
    ),
    "a supplier": (
        r"suppliers?\w*|lieferant\w*|fournisseurs?|proveedor\w*|поставщик\w*|\w*供应商\w*"
    ),
    "a password or a key": (
        r"\w*passw(?:or[dt]s?|d)\w*|pwd|pw|^pass$|(?:user|db|admin) pass|pass ?(?:phrase|code|hash)"
        r"|^pin$|secrets?|(?<!max )\w*tokens?|t?otp|session id"
        r"|kennwort|mot de passe|contrasena|пароль"
        r"|(?:api|access|auth|app|secret|private|licen[cs]e|activation|product|serial|ssh|signing"
        r"|encryption|session|reset) ?keys?|\w*(?:パスワード|密码)\w*"
    ),
    "a private note": (
        r"interne?[nrs]?|internal(?! (?:memory|storage|battery|diameter|width|height|length|depth"
        r"|dimensions|volume|capacity|thread))|(?:internal|private)notes?|confidential|vertraulich"
        r"|private(?! (?:bath|bathroom|pool|parking|garden|beach|room|entrance|label))"
        rf"|(?:purchase|order|admin|staff|buyer|hr|editor|manager|office) ?{_NOTES}"
        rf"|{_NOTES} (?:for )?(?:admin|staff|hr)"
        r"|hinweis zum kauf|note de commande|nota de compra"
    ),
    "a download": r"download\w*(?! (?:count|size|speed))|telechargement|descarga",
    "a salary": (
        r"\w*salar(?:y|ies)|wages?|^pay$|(?:base|annual|monthly|hourly|gross|net) pay|payroll"
        r"|pay (?:rate|grade)|(?<!exposure )compensation|gehalt|lohn|salaire|salario|зарплата|оклад"
    ),
    "a date of birth": (
        r"birth(?! ?place)(?:day|date)?|d ?o ?b|dateofbirth|geburts(?:datum|tag)|naissance"
        r"|nacimiento|рождения|生年月日"
    ),
    "a personal detail": (
        r"(?:home|personal) ?(?:address|street|postcode|(?:tele)?phone|tel|mobile|cell|e ?mail)"
        r"|next of kin|emergency contact|ethnicity|ethnic (?:group|origin)|marital status"
        r"|^(?:religion|disability)(?: status)?$|sexual orientation|sick(?:ness)? (?:days|leave)"
        r"|medical (?:notes?|history)|privat(?:adresse|anschrift|telefon)|notfallkontakt"
    ),
    "a bank or identity number": (
        rf"iban|bic|^bank$|bank ?(?:account|acct|details|name|{_NUMBER})"
        r"|(?:sort|swift) ?code|cv[vc]"
        rf"|(?:account|routing|card|ni|nhs|id|identity|insurance) ?(?:number|no)|^credit card|ssn"
        rf"|social (?:security|insurance)|national (?:id|insurance)|nino|tax ?{_NUMBER}(?<!code)"
        rf"|passport(?: {_NUMBER}|$)|driv\w+ (?:s )?licen[cs]e|aadhaa?r|kontonummer|steuer id"
    ),
}


@lru_cache(4 * MOST_COLUMNS)
def internal_by_name(name: str) -> str:
    """Return what a column's name suggests that it holds, if that is internal."""
    words = words_of(name)
    found = (
        what for what, names in _INTERNAL_NAMES.items() if re.search(rf"\b(?:{names})\b", words)
    )
    return next(found, "")


# One such value gives its column away.
_SECRET = re.compile(
    r"(?P<key>\$(?:2[abxy]|argon2\w*|scrypt|pbkdf2[\w-]*|wp|apr1|[156PHSy])\$\S{20,}"
    r"|(?:pbkdf2|scrypt|bcrypt|argon2)\S*\$\S{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|(?:[sr]k_(?:live|test)_|gh[pousr]_|glpat-|xox[abp]-|shp(?:at|ss)_|whsec_|AIza)[\w-]{10,}"
    r"|AKIA[A-Z\d]{16}|-----BEGIN [A-Z ]*PRIVATE KEY-----.*|[a-z+]+://[^\s/:@]+:[^\s/@]+@\S+)"
    r"|(?P<download>https?://\S*(?:/woocommerce_uploads/|/edd/|"
    r"[?&](?:X-Amz-Signature|Signature|sig|token|download_file)=)\S+)"
    r"|(?P<iban>[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30})",
    re.S,
)
# These may also be codes of parts, so most of a column's values have to be alike.
_DOUBTFUL = re.compile(
    r"(?P<ssn>\d{3}-\d\d-\d{4})|(?P<card>[2-6]\d{3}(?:[ -]?\d){11,12})"
    r"|(?P<digest>[\da-f]{32}|[\da-f]{40}|[\da-f]{64})"
)
may_be_internal = re.compile(f"{_SECRET.pattern}|{_DOUBTFUL.pattern}", re.S).fullmatch
SHORTEST_SECRET, LONGEST_SECRET = 11, 8_000


def secret_in(value: str) -> str:
    """Return what a value surely is, if that is internal."""
    found = _SECRET.fullmatch(value)
    if not found:
        return ""
    if found["iban"]:
        moved = (value[4:] + value[:4]).replace(" ", "")
        is_valid = int("".join(str(int(sign, 36)) for sign in moved)) % 97 == 1
        return "a bank or identity number" if is_valid and value[:2] in _IBAN_COUNTRIES else ""
    return "a download" if found["download"] else "a password or a key"


# One code in 97 passes the checksum by chance, so few starts may count.
_IBAN_COUNTRIES = frozenset(
    "AT BE BG CH CY CZ DE DK EE ES FI FR GB GR HR HU IE IS IT LI LT LU LV MT NL NO PL PT RO SE SI "
    "SK TR UA AE SA IL BR".split()
)


def doubtful_in(value: str) -> str:
    """Return what a value may be, if that is internal."""
    found = _DOUBTFUL.fullmatch(value)
    if not found or (found["card"] and not _passes_luhn(value)):
        return ""
    return "a password or a key" if found["digest"] else "a bank or identity number"


def _passes_luhn(number: str) -> bool:
    digits = [int(sign) for sign in reversed(number) if sign.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


_LIKE_READERS = re.compile(
    r"readers .*|(?:allowed|permitted|authori[sz]ed|access|acl|row|page|doc\w*|extra) readers.*"
    r"|readers?(?:list|ids?|names?|groups?)|raeders|reders|readrs|readres"
    r"|(?:(?:allowed|permitted|authori[sz]ed) )?reader"
    r"(?: (?:s|\d+|list|ids?|names?|groups?|users?))?"
    r"|acl|(?:allowed|permitted|access|read) (?:users|groups|roles|list)|read access"
    r"|(?:visible|restricted) to|readable by"
)


def is_like_readers(name: str) -> bool:
    """Return True for a column that may be meant to close rows, and would not."""
    last = words_of(name.rpartition(".")[2])
    is_nested = "." in name and last in (READERS, "reader")
    words = words_of(name)
    return words != READERS and (is_nested or bool(_LIKE_READERS.fullmatch(words)))
