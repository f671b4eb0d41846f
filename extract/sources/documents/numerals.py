"""The ways to write the number of a list's item or a note, by the names that Word has for them."""

# ruff: noqa: RUF001
from collections.abc import Callable
from functools import cache, partial
from string import ascii_lowercase
from typing import Any

# Word's own counters end here.
_LARGEST = 32_767
_ROMAN = {1000: "M", 900: "CM", 500: "D", 400: "CD", 100: "C", 90: "XC", 50: "L", 40: "XL"}
_ROMAN |= {10: "X", 9: "IX", 5: "V", 4: "IV", 1: "I"}
_HEBREW = dict(zip((*range(400, 0, -100), *range(90, 0, -10), *range(9, 0, -1)), "תשרקצפעסנמלכיטחזוהדגבא", strict=True))
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
# After its last letter, each of these goes on with every letter twice.
_DOUBLING = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "α": _GREEK,
    "Α": _GREEK.upper(),
    "chicago": "*†‡§",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "thaiLetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
    # Word has these two names the wrong way round.
    "hindiVowels": "".join(map(chr, range(0x915, 0x93A))),
    "hindiConsonants": "".join(map(chr, range(0x905, 0x915))),
}
# Each of these starts again.
_REPEATING = {
    "aiueo": "ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜｦﾝ",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "iroha": "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳヰﾉｵｸﾔﾏｹﾌｺｴﾃｱｻｷﾕﾒﾐｼヱﾋﾓｾｽﾝ",
    "irohaFullWidth": (
        "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
    ),
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
}
# Each of these goes on in digits.
_ENDING = {
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    "decimalEnclosedParen": "".join(map(chr, range(0x2474, 0x2488))),
    "decimalEnclosedFullstop": "".join(map(chr, range(0x2488, 0x249C))),
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": _STEMS,
    "ideographZodiac": _BRANCHES,
}
_DIGITS = {
    **dict.fromkeys(("decimalFullWidth", "decimalFullWidth2"), "０１２３４５６７８９"),
    **dict.fromkeys(("ideographDigital", "japaneseDigitalTenThousand", "taiwaneseDigital"), "〇一二三四五六七八九"),
    "koreanDigital": "영일이삼사오육칠팔구",
    "koreanDigital2": "零一二三四五六七八九",
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "hindiNumbers": "०१२३४५६७८९",
}
# The language of each, and Unicode's rules for it.
_SPELLED = {
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand"), ("zh", "spellout-numbering")),
    **dict.fromkeys(("taiwaneseCounting", "taiwaneseCountingThousand"), ("zh_Hant", "spellout-numbering")),
    "chineseLegalSimplified": ("zh", "spellout-cardinal-financial"),
    "ideographLegalTraditional": ("zh_Hant", "spellout-cardinal-financial"),
    "japaneseCounting": ("ja", "spellout-numbering"),
    "japaneseLegal": ("ja", "spellout-cardinal-financial"),
    "koreanCounting": ("ko", "spellout-cardinal-sinokorean"),
    "koreanLegal": ("ko", "spellout-cardinal-native"),
    "thaiCounting": ("th", "spellout-numbering"),
    "hindiCounting": ("hi", "spellout-numbering"),
    "vietnameseCounting": ("vi", "spellout-numbering"),
}
_ORDINAL_ENDINGS = {"es": "º", "it": "°", "pt": "º", "nl": "e", "ru": "-й", "sv": ":e"}


def numeral(number: int, kind: str, language: str = "en") -> str:
    """Write a number in one of Word's formats. `kind` may also be how a custom format starts, such as "001"."""
    if kind in ("none", "bullet"):
        return ""
    if kind == "decimalZero" or kind.isdecimal():
        return str(number).zfill(2 if kind == "decimalZero" else len(kind))
    if kind in _DIGITS:
        return str(number).translate(str.maketrans("0123456789", _DIGITS[kind]))
    if not 0 < number <= _LARGEST:
        return str(number)
    if letters := _DOUBLING.get(kind) or _REPEATING.get(kind):
        rounds, place = divmod(number - 1, len(letters))
        return letters[place] * (rounds + 1 if kind in _DOUBLING else 1)
    if kind in _SPELLED:
        return _spelled(number, *_SPELLED[kind]).replace(" ", "" if kind == "koreanLegal" else " ")
    writers: dict[str, Callable[[], str]] = {
        "upperRoman": partial(_added_up, number, _ROMAN),
        "lowerRoman": lambda: _added_up(number, _ROMAN).lower(),
        # 15 and 16 are written as 9 + 6 and 9 + 7.
        "hebrew1": lambda: _added_up(number, _HEBREW).replace("יה", "טו").replace("יו", "טז"),
        "hex": lambda: f"{number:X}",
        "numberInDash": lambda: f"- {number} -",
        "ideographZodiacTraditional": lambda: _STEMS[(number - 1) % 10] + _BRANCHES[(number - 1) % 12],
        "ordinal": partial(_ordinal, number, language),
        "cardinalText": lambda: _spelled(number, language, "spellout-numbering").capitalize(),
        "ordinalText": lambda: _spelled(
            number, language, "spellout-ordinal-masculine", "spellout-ordinal"
        ).capitalize(),
    }
    return writers[kind]() if kind in writers else _ENDING.get(kind, "")[number - 1 : number] or str(number)


def _added_up(number: int, signs: dict[int, str]) -> str:
    written = ""
    for worth, sign in signs.items():
        times, number = divmod(number, worth)
        written += sign * times
    return written


def _ordinal(number: int, language: str) -> str:
    if language == "en":
        return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if language == "fr":
        return f"{number}{'er' if number == 1 else 'e'}"
    return f"{number}{_ORDINAL_ENDINGS.get(language, '.')}"


def _spelled(number: int, language: str, *rules: str) -> str:
    """Spell a number by the first of these rules that the language has, or else write its digits."""
    speller = _speller(language)
    known = [name for name in rules if speller and name in speller.rulesets][:1]
    return str(speller.format_number(number, ruleset_names=known).text).replace("\xad", "") if known else str(number)


@cache
def _speller(language: str) -> Any:
    # The import is here since only Word spells numbers, and HTML is read without the documents extra too.
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None
