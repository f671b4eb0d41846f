"""From the codes that a PDF gives its glyphs to the letters that a person would type."""

import re
import unicodedata

import numpy as np

from extract.sources.documents.pdf.characters import Characters, Numbers

# Radicals, ligatures, and the forms that a letter takes in Arabic or vertical text. Full-width forms are kept.
_DRAWN_FORM = re.compile("[\u2e80-\u2fdf\ufb00-\ufdfb\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc\u0132\u0133]")
# These radicals share a glyph with a character, and Unicode's normal forms do not say so.
_RADICALS = dict(
    zip(
        "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲⻳",
        "母民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀龟",
        strict=True,
    )
)
# Dashes and quotes as they are typed, and no unseen marks. A soft hyphen that a PDF has is one that is printed.
_PLAIN = {
    **dict.fromkeys((0xAD, *range(0x2010, 0x2016), 0x2212), "-"),
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys((0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF), ""),
}
# TeX prints an accent as a character of its own, over the letter.
_ACCENTS = {0x60: 0x300, 0xB4: 0x301, 0x2C6: 0x302, 0x2DC: 0x303, 0xAF: 0x304, 0x2D8: 0x306, 0x2D9: 0x307, 0xA8: 0x308}
_ACCENTS |= {0x2DA: 0x30A, 0x2DD: 0x30B, 0x2C7: 0x30C, 0xB8: 0x327, 0x2DB: 0x328}
_MARK_REACH = 4
_HEBREW, _INDIC, _AFTER_INDIC, _THAI_AM = 0x590, 0x900, 0xF00, 0xE33


def text_of(codes: Numbers) -> str:
    """Return one character for each code."""
    known = np.where((codes == 0) | (codes > 0x10FFFF), 0xFFFD, codes)
    return known.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def plain(word: str) -> str:
    word = word.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").translate(_PLAIN)
    word = _DRAWN_FORM.sub(lambda form: _RADICALS.get(form[0]) or unicodedata.normalize("NFKC", form[0]).strip(), word)
    word = re.sub("\u0131(?=[\u0300-\u030c])", "i", word)
    # Normalizing takes quadratic time on a long run of accents.
    return unicodedata.normalize("NFC", word) if len(word) < 1000 else word


def with_marks_on_their_letters(characters: Characters) -> Characters:
    """Put each accent or vowel mark right after the letter that it is printed on, and give it that letter's place."""
    codes = characters.codes
    kinds = [code for code in np.unique(codes).tolist() if code in _ACCENTS or _is_a_mark(code)]
    if not kinds:
        return characters
    is_mark, hosts = np.isin(codes, kinds), np.arange(len(codes))
    for mark in np.flatnonzero(is_mark).tolist():
        if (host := _host(characters, is_mark, mark)) is not None:
            hosts[mark], codes[mark] = host, _ACCENTS.get(int(codes[mark]), codes[mark])
            if codes[mark] >= _INDIC:
                characters.end[host] = max(characters.end[host], characters.end[mark])
            if mark == host - 1:
                characters.follows_space[host] = characters.follows_space[mark]
    is_moved = hosts != np.arange(len(codes))
    order = np.lexsort((is_moved, hosts))
    placed = characters.chosen(hosts[order])
    placed.codes, placed.follows_space = codes[order], placed.follows_space & ~is_moved[order]
    return placed


def with_syllables_whole(characters: Characters) -> Characters:
    """Take out the space that pdfium sees after an Indic or Thai syllable, whose box lacks its last vowel sign."""
    codes, start, end = characters.codes, characters.start, characters.end
    for at in np.flatnonzero((codes[1:-1] >= _INDIC) & (codes[1:-1] < _AFTER_INDIC) & (start[1:-1] == start[:-2])) + 1:
        room = (
            0.45 if codes[at] == _THAI_AM else 0.25 * (_is_a_vowel_sign(codes[at]) or _is_a_vowel_sign(codes[at - 1]))
        )
        if start[at] < start[at + 1] < end[at] + room * characters.size[at] and room:
            end[at], characters.follows_space[at + 1] = start[at + 1], False
    return characters


def _is_a_vowel_sign(code: int) -> bool:
    return code < _AFTER_INDIC and unicodedata.category(chr(code)) == "Mc"


def _is_a_mark(code: int) -> bool:
    return 0x300 <= code <= 0x10FFFF and unicodedata.category(chr(code)) == "Mn"


def _host(characters: Characters, is_mark: Numbers, mark: int) -> int | None:
    """Return the letter that a mark belongs to, if there is one."""
    code, size = int(characters.codes[mark]), characters.size[mark]
    near = [
        at for at in range(max(mark - _MARK_REACH, 0), min(mark + _MARK_REACH + 1, len(is_mark))) if not is_mark[at]
    ]
    near = [at for at in near if abs(characters.baseline[at] - characters.baseline[mark]) < size]
    if code not in _ACCENTS and not _HEBREW <= code < _INDIC:
        return max((at for at in near if at < mark), default=None)
    # pdfium may have turned the order of a line that runs from the right, so only the place tells.
    middle = (characters.start[mark] + characters.end[mark]) / 2
    distances = {at: max(characters.start[at] - middle, middle - characters.end[at]) for at in near}
    host = min(distances, key=distances.__getitem__, default=None)
    return host if host is not None and distances[host] < (-0.05 if code in _ACCENTS else 0.5) * size else None
