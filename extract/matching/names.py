"""Whether two names are equal apart from case, spacing and the punctuation between words.

Nobody checks a match of equal names, so only what is listed here is passed over. Any other difference counts.
"""

import re
import unicodedata

# The patterns are for a name in lower case. A combining mark is no letter to them, so it is kept like any symbol.
_DIGIT = r"[\d¹²³¼-¾⅐-⅞]"
_INITIAL = r"[a-zà-öø-žα-ωа-џ]"

_WIDE_FORMS_AND_LIGATURES = re.compile("[\uff01-\uffee\ufb00-\ufb06]+")
_PLAIN_FORMS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014", "-")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("®™", " ")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\ufeff", "")
)
_INITIALS = re.compile(rf"(?<![^\s(,])(?:{_INITIAL}(?:\. ?| ))+{_INITIAL}(?![^\s.,)])")
_PUNCTUATION = re.compile(
    rf"""(?=[\W_]) (?: (?P<meant>
        (?<={_DIGIT}) [\W_]+ (?={_DIGIT})  # 1.5, 1,5, 1/2, 1-2 and 1 5
        | (?<!\w) \. (?=\w)                # .5 and .NET
        | (?<!\w) , (?={_DIGIT})
        | (?<={_DIGIT}) ['"!]+             # 5' and 5"
        | (?<=\b\w) '+ (?!\w)              # A'
    )
    | (?<=\w) - (?=\w) | (?<=\ ) -+ (?=\ ) # Any other dash may be a minus: -5 and A-
    | [.,;:!'"()\[\]/_|·•、。・「」،] )""",
    re.VERBOSE,
)
# A space makes no difference in "1.5L", "AB12", "R&D", "10%" and "$5".
_SIGNS = re.compile("([&%$€£¥])")
_NUMBERS = re.compile(r"\d+")


def key_of(name: str) -> str:
    """Return what equal names have in common. It is empty only for a blank name."""
    text = " ".join(_in_plain_forms(name).casefold().split())
    if not any(map(str.isalnum, text)):
        return text
    text = _INITIALS.sub(lambda found: _joined(found[0]), text)
    text = _PUNCTUATION.sub(lambda found: found["meant"] or " ", text)
    return " ".join(" ".join(_SIGNS.split(_NUMBERS.sub(_apart_from_letters, text))).split())


def are_equal(one: str, other: str) -> bool:
    """Return whether two names have one key, unless one has initials for the other's word: "E.D. Li" and "Ed Li"."""
    if key_of(one) != key_of(other):
        return False
    # Only in capitals does SS stand for ß: Maße are not Masse.
    if one.lower().count("ß") != other.lower().count("ß") and not (one.isupper() or other.isupper()):
        return False
    return not (_initials(one) & _capitalised(other) or _initials(other) & _capitalised(one))


def _in_plain_forms(name: str) -> str:
    if name.isascii():
        return name
    # NFKC on the whole name would make 22 of 2².
    name = _WIDE_FORMS_AND_LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), name)
    return unicodedata.normalize("NFC", name.translate(_PLAIN_FORMS))


def _apart_from_letters(number: re.Match[str]) -> str:
    before, after = number.string[number.start() - 1 : number.start()], number.string[number.end() : number.end() + 1]
    return " " * before.isalpha() + number[0] + " " * after.isalpha()


def _joined(initials: str) -> str:
    return initials.replace(".", "").replace(" ", "")


def _initials(name: str) -> set[str]:
    return set(map(_joined, _INITIALS.findall(" ".join(_in_plain_forms(name).lower().split()))))


def _capitalised(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"\w+", _in_plain_forms(name)) if word.istitle()}
