"""Knows the forms of an English word that its stemmer does not: spellings, and derived nouns."""


def _pairs(starts: str, british: str, american: str) -> list[tuple[str, str]]:
    return [(start + british, start + american) for start in starts.split()]


# The British and the American form of a part of a word.
SPELLINGS = [
    *_pairs("arm behavi cand clam col endeav fav flav harb hon hum lab neighb", "our", "or"),
    *_pairs("od parl rig rum sav splend tum val vap vig", "our", "or"),
    *_pairs("calib cent fib lit lust meag met somb spect theat", "re", "er"),
    *_pairs("cancel channel counsel fuel label level marvel model signal travel", "l", ""),
    *_pairs("anal catal dial", "ogue", "og"),
    *_pairs("def lic off pret", "ence", "ense"),
    *(
        (pair.partition("/")[0], pair.partition("/")[2])
        for pair in """haem/hem aemi/emi paed/ped anaesth/anesth gynaec/gynec oedem/edem
        oesoph/esoph oestr/estr rrhoe/rrhe foet/fet coeliac/celiac grey/gray tyre/tire mould/mold
        plough/plow
        sceptic/skeptic cosy/cozy aluminium/aluminum jewellery/jewelry sulph/sulf pyjama/pajama
        programme/program manoeuvre/maneuver aeroplane/airplane lyse/lyze lysing/lyzing ise/ize
        ising/izing isation/ization isable/izable""".split()
    ),
]
_DERIVING = ("ment", "i", "at", "ur")  # as stemmed: treatment, diagnosis, creation, failure
# Endings that the stemmer takes off only after certain letters, each with what it leaves.
ENDINGS = [
    *((ending, "") for ending in "s es ed ing ings ly ment ments ness".split()),
    *((ending, "") for ending in "ation ations ance ence ities ively ally".split()),
    *((letter + ending, "") for letter in "bdfgmnprt" for ending in ("ed", "ing")),
    *(("ed", "e"), ("ing", "e"), ("y", "i"), ("ying", "i")),
]
_OTHER_WORDS = ("prise", "prize", "tired")


def other_spellings(word: str) -> list[str]:
    """Return what a word in small letters may be across the Atlantic. Some are no words."""
    both_ways = (way for pair in SPELLINGS for way in (pair, pair[::-1]))
    found = (word.replace(old, new, 1) for old, new in both_ways if old in word)
    return [] if word.startswith(_OTHER_WORDS) else list(found)


def kin_of(stem: str) -> list[str]:
    """Return stems that the stemmer keeps apart from this one, as `treatment` from `treat`."""
    shorter = [stem.removesuffix(ending) for ending in _DERIVING if stem.endswith(ending)]
    found = [*shorter, *(stem + ending for ending in _DERIVING)] if len(stem) > 3 else []
    return [other for other in found if len(other) > 3]
