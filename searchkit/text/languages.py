"""Knows each language: its tags, its neighbours, its stemmer, its stop words and word forms."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

DEFAULT_LANGUAGE = "en"

STEMMERS = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "eo": "esperanto",
    "es": "spanish",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "ne": "nepali",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
    "yi": "yiddish",
}
_SAME_STEMMER = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr"}
# Codes that name no language, and second codes of one.
ALIASES = {"und": "", "mul": "", "zxx": "", "nb": "no", "iw": "he", "in": "id"}

STOP_WORDS = {
    "ar": "في من على إلى عن مع هذا هذه ذلك التي الذي أن إن أو ما لا هو هي كان قد كل كيف ثم عند",
    "ca": "el la els les un una de del dels a al als i o que en amb per és són es no com més "
    "aquest aquesta això ha hi seu seva però també",
    "cs": "a v ve na se je jsou to že s z ze do o pro k ke jako nebo ale by být který která "
    "které jak také při od po tento",
    "da": "og i at det en den til er som på de med af for ikke der et har kan vil fra eller "
    "hvad hvordan hvis være blev efter også nogle meget",
    "de": "der die das den dem des ein eine einen einem einer und oder aber in im zu zum zur von "
    "vom mit auf für ist sind war wird werden nicht sich es sie ich wir wie was wo auch als an "
    "am aus bei dass kann man nach um",
    "el": "ο η το οι τα του της των τον την και να σε με για από που είναι δεν θα ένα μια στο "
    "στη στην ως πώς τι",
    "en": "a about am an and any are as at be been being but by can could did do does doing for "
    "from had has have he her his how i if in into is it its me my of on or our shall she should "
    "so some such than that the their them then there these they this those to us was we were "
    "what when where which who whom whose why will with would you your",
    "eo": "la kaj de en al estas ne ke por kun sur el pri aŭ sed mi vi li ŝi ĝi ni ili tio kio "
    "kiel kiu",
    "es": "el la los las un una unos de del a al y o que en con por para es son se no lo su sus "
    "como cómo qué más pero este esta esto hay muy cuando donde",
    "et": "ja on ei et see ka kui aga või oli ning mis kes kuidas ma sa ta me te nad oma selle kas",
    "eu": "eta da ez du bat ere dira edo baina hau hori zer nola zen dute ditu bere baino izan",
    "fa": "و در به از که این را با است برای آن یک خود تا بر هم نیز یا اما می شود چه چگونه",
    "fi": "ja on ei se että oli ovat kun mutta tai jos niin kuin myös joka jotka tämä sen mitä "
    "miten kanssa voi ole hän",
    "fr": "le la les l un une des de d du à au aux et ou que qu qui en dans sur pour par avec est "
    "sont ce cette ces il elle je nous vous ne pas se son sa ses comment quel quelle mais",
    "ga": "an na agus ar le go is ag i sa do de ó a ní tá bhí seo sin nó ach conas cad mé sé sí",
    "hi": "का के की में है हैं और से को पर यह वह एक ने भी कि लिए था क्या कैसे नहीं",
    "hr": "i u je se na za da su od s sa koji koja koje što kako ili ali će biti iz kao to nije",
    "hu": "a az és hogy nem is egy van volt de vagy meg csak ez azt mint már még ha mi hogyan",
    "hy": "և եւ ու է են որ այս այդ այն մի ոչ կամ բայց հետ համար ինչ ինչպես ես նա մենք էր",
    "id": "yang dan di ke dari untuk dengan ini itu pada adalah dalam tidak atau akan juga oleh "
    "sebagai dapat apa bagaimana",
    "it": "il lo la i gli le l un uno una di del della dei delle a al alla e o che in nel nella "
    "con per da su è sono si non come più ma questo questa anche",
    "lt": "ir yra kad su į iš ar bet tai kaip kas apie per nuo už ne o aš jis ji mes buvo dėl",
    "ne": "र को का की मा ले लाई छ छन् हो यो त्यो पनि एक वा तर के कसरी थियो बाट लागि",
    "nl": "de het een en of van in op te met voor aan is zijn was niet dat die dit er ik je we "
    "hoe wat waar ook als bij naar om maar wordt worden",
    "no": "og i å det en den til er som på de med av for ikke der et har kan vil fra eller hva "
    "hvordan hvis være ble etter også noen mye",
    "pl": "i w we z ze na do się nie to że jest są o od po za dla jak co lub ale oraz przez czy "
    "który która które być tym",
    "pt": "o a os as um uma de do da dos das e ou que em no na nos nas com por para é são se não "
    "ao como mais mas este esta seu sua também",
    "ro": "și şi în de la a al ale cu pe un o că care este sunt nu se din pentru sau dar mai cum "
    "ce acest această să",
    "ru": "и в во на с со по к о об от из за для у не что это как а но или то он она они мы вы я "
    "же бы при так его где есть",
    "sr": "i u je se na za da su od s sa koji koja koje šta kako ili ali će iz kao to nije "
    "и у је се на за да су од са који која које шта како или али ће из као то није",
    "sv": "och i att det en den till är som på de med av för inte ett har kan ska från eller vad "
    "hur om vara jag vi också",
    "ta": "ஒரு மற்றும் இந்த அந்த இது அது என்று என்ன எப்படி அல்லது ஆனால் நான் அவர் உள்ள ஆகும் என",
    "tr": "ve bir bu şu da de için ile mi ne nasıl gibi olarak veya ama çok daha en her olan ki",
    "uk": "і й та в у на з із до від для не що це як а але або він вона вони ми ви я є при його",
    "vi": "và của là các có được trong cho một những với này để không khi từ đã sẽ như về",
    "yi": "דער די דאס דאָס דעם און אין איז א אַ צו פון פֿון מיט ניט נישט איך ער זי מיר ווי וואס אויף",
}
# What people put around a question. In a short query, any of these may be the subject.
FILLER = """
    hi hello hey dear sir madam greetings please pls plz thanks thank thx regards sincerely kindly
    advance appreciate appreciated sorry help question questions wondering wonder wondered curious
    want wanted wanting need needed like know tell told let ask asking looking trying info
    information advice anyone anybody someone something anything really just very also much lot
    maybe possible possibly able get got getting im ive i'm i've don't dont good morning ago
    hallo bitte danke grüße geehrte damen herren möchte gerne gern frage wissen
    bonjour merci cordialement voudrais aimerais savoir svp plaît
    hola gracias favor saludos quisiera quiero saber pregunta
"""
# These languages write a compound as one word.
COMPOUNDING = frozenset(["de", "nl", "da", "no", "sv", "fi", "et"])

_FOLDER_CODES = frozenset(
    """aa af am ar as az be bg bn bo br bs ca cs cy da de el en eo es et eu fa fi fo fr fy ga gd gl
    gu ha he hi hr hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn mr ms
    mt my nb ne nl nn no oc or pa pl ps pt ro ru rw sd si sk sl so sq sr sv sw ta te tg th tk tl tr
    tt ug uk ur uz vi xh yi yo zh zu ceb ckb fil kab yue""".split()
)
_SCRIPT, _REGION = "(?:[-_](?:han[st]|latn|cyrl|arab))?", "(?:[-_](?:[a-z]{2}|419))?"
_LANGUAGE_FOLDER = f"(?i)/(([a-z]{{2,3}}){_SCRIPT}{_REGION})(?=/)"

# Distances between tags:
SAME = 9  # up to here it is the reader's language, perhaps of another region or script
NEAR = 20  # and up to here a neighbour that they can read, as Norwegian is for a Dane


def _pairs(starts: str, british: str, american: str) -> list[tuple[str, str]]:
    return [(start + british, start + american) for start in starts.split()]


# The British and the American form of a part of an English word.
ENGLISH_SPELLINGS = [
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
        plough/plow sceptic/skeptic cosy/cozy aluminium/aluminum jewellery/jewelry sulph/sulf
        pyjama/pajama programme/program manoeuvre/maneuver aeroplane/airplane lyse/lyze
        lysing/lyzing ise/ize ising/izing isation/ization isable/izable""".split()
    ),
    # These plurals have other stems than their singulars.
    *_pairs("cal hal loa scar shel wol", "ves", "f"),
    ("knives", "knife"),
]
_DERIVING = ("ment", "i", "at", "ur")  # as stemmed: treatment, diagnosis, creation, failure
# Endings that the English stemmer takes off only after certain letters, each with what it leaves.
ENGLISH_ENDINGS = [
    *((ending, "") for ending in "s es ed ing ings ly ment ments ness".split()),
    *((ending, "") for ending in "ation ations ance ence ities ively ally".split()),
    *((letter + ending, "") for letter in "bdfgmnprt" for ending in ("ed", "ing")),
    *(("ed", "e"), ("ing", "e"), ("y", "i"), ("ying", "i")),
]
_BOTH_WAYS = [way for pair in ENGLISH_SPELLINGS for way in (pair, pair[::-1])]
_NOT_RESPELT = ("prise", "prize", "tired")


@lru_cache(1_024)
def stemmer_language(language: str) -> str:
    """Return the language whose stemmer a page gets; for two, both, with English last.

    The fallback is English, as most Latin words on pages in other languages are.
    """
    codes = (_SAME_STEMMER.get(code, code) for code in language.split("+"))
    known = {code if code in STEMMERS else DEFAULT_LANGUAGE for code in codes}
    return "+".join(sorted(known, key=lambda code: (code == DEFAULT_LANGUAGE, code)))


def stop_words(language: str) -> list[str]:
    lists = (
        STOP_WORDS.get(code) or STOP_WORDS.get(_SAME_STEMMER.get(code, ""), "")
        for code in language.split("+")
    )
    return " ".join(lists).split()


@lru_cache(1_024)
def language_code(tag: str) -> str:
    """Return `pt` for `pt-BR` or `PT_br`, and an empty string for an invalid tag."""
    code = tag_of(tag).replace(",", "-").partition("-")[0]
    valid = code.isascii() and code.isalpha() and len(code) in (2, 3)
    return ALIASES.get(code, code) if valid else ""


def language_folder(url: str) -> tuple[str, str, str] | None:
    """Return the address above a folder such as `/pt_BR/`, its tag, and the rest."""
    path = url.partition("?")[0]
    found = _language_folder_in(path[: path.rfind("/") + 1])
    return found and (url[: found[0]], found[1], url[found[2] :])


@lru_cache(256)
def _language_folder_in(path: str) -> tuple[int, str, int] | None:
    start = path.find("/", path.find("//") + 2)
    while found := re.compile(_LANGUAGE_FOLDER).search(path, start):
        if found[2].lower() in _FOLDER_CODES:
            return found.start() + 1, tag_of(found[1]), found.end() + 1
        start = found.end()
    return None


def tag_of(written: str) -> str:
    return written.strip().lower().replace("_", "-")


@lru_cache(4_096)
def distance(wanted: str, offered: str) -> int:
    """Return how far one tag is from another in Unicode's CLDR. Past NEAR it is of no use."""
    from langcodes import tag_distance

    try:
        found = tag_distance(wanted, offered)
    except ValueError:  # it is no tag
        found = NEAR + 1
    return min(found, SAME) if language_code(wanted) == language_code(offered) else found


def closest(preferred: Sequence[str], offered: Collection[str]) -> set[str]:
    """Return the offered tags that suit best. Any language that was named beats a neighbour."""
    if not preferred:
        return set()
    same = {tag for tag in offered if language_code(tag) == language_code(preferred[0]) != ""}
    if preferred[0] in same:
        return {preferred[0]}
    if len(same) == 1:  # which spares most searches the import of CLDR's tables
        return same
    ranks = {
        (far > SAME, place, far, tag)
        for tag in filter(None, offered)
        for place, wanted in enumerate(preferred)
        if (far := distance(wanted, tag)) <= NEAR
    }
    best = min(ranks, default=())[:-1]
    return {rank[-1] for rank in ranks if rank[:-1] == best}


@lru_cache(256)
def is_english(language: str) -> bool:
    """Return True for `en`, and for a pair of languages such as `ar+en`."""
    return "en" in language.split("+")


def english_spellings(word: str) -> list[str]:
    """Return what a word in small letters may be across the Atlantic. Some are no words."""
    found = [word.replace(old, new, 1) for old, new in _BOTH_WAYS if old in word]
    return [] if word.startswith(_NOT_RESPELT) else found


def related_stems(stem: str) -> list[str]:
    """Return English stems that the stemmer keeps apart, as `treatment` from `treat`."""
    shorter = [stem.removesuffix(ending) for ending in _DERIVING if stem.endswith(ending)]
    found = [*shorter, *(stem + ending for ending in _DERIVING)] if len(stem) > 3 else []
    return [other for other in found if len(other) > 3]
