"""What belongs to a number in a text besides its digits: its sign, and the thousands that a plain space parts from it.

Both can be something else. A dash may be a bullet or a range, and "1 250.00" a quantity and a price. Where the
surroundings do not settle it, both readings stand. Each look around a place is bounded, so that time stays linear.
"""

import re
from decimal import Decimal
from typing import NamedTuple

from extract.records import Span
from extract.text import lazy_pattern

_REACH = 80
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|AUD|CAD|NZD|SGD|HKD|MYR|SEK|NOK|DKK|PLN|CZK|HUF|RUB|ZAR|BRL|MXN|AED|TRY"
_SYMBOL = "[$¢£¥\u20a0-\u20bf\uffe5]"
_CURRENCY = (
    rf"(?:(?:(?<![^\W\d])[A-Z]{{1,2}})?{_SYMBOL}|(?<![^\W\d])(?:{_CODES}|RM|Rs\.?|Rp|kr\.?|Fr\.|zł|Kč|R)(?![^\W\d]))"
)
_SPACE = "[ \u00a0\u202f]"
_MINUS = "[-\u2010-\u2015\u2212\ufe63\uff0d]"
_DIGITS = r"\d+(?:[.,'\u2019\s]\d+)*"

# A string that is only a number, perhaps with a sign, a currency or a unit.
_AMOUNT = lazy_pattern(
    rf"(?P<minus>{_MINUS})? ?(?:{_CURRENCY} ?)?(?P<inner>{_MINUS})?(?P<digits>{_DIGITS})"
    r"(?:(?<=[.,]\d\d) ?[^\W\d]+| ?[^\W\d]{1,3}| ?[^\w\s-])?"
)
_NUMBER = lazy_pattern(_DIGITS)
_EXPONENT_AFTER = lazy_pattern(rf"[eE](?:\+|{_MINUS})?\d")
_MANTISSA_BEFORE = lazy_pattern(rf"\d[eE](?:\+|{_MINUS})?\Z")
_WITH_DECIMALS = lazy_pattern(r"[.,]\d\d?\Z")
# So many digits name something, such as a card or a phone, and are written with any spaces and dashes.
_DIGITS_OF_A_NAME = 7

_DASH_BEFORE = lazy_pattern(
    rf"(?:{_CURRENCY}{_SPACE}?)?(?P<dash>{_MINUS})(?P<gap>[ \u00a0]*)(?:{_CURRENCY}{_SPACE}?)?\Z"
)
_DASH_AFTER = lazy_pattern(rf"(?:{_SPACE}?{_CURRENCY})?(?P<gap> ?){_MINUS}(?![\w$€£>-])(?P<more> \d)?")
_RANGE_START = lazy_pattern(rf"(?:[\d%°)]|\d ?{_CURRENCY}|\d[^\W\d]{{1,2}})\Z")
# As in "Invoice No:-1001" and "#-1001", where the dash belongs to the label.
_LABEL_OF_A_NAME = lazy_pattern(r"(?:#|\b(?:no|nr|id|ref)[ .:]*)\Z", re.IGNORECASE)
_WHOLE_NUMBER_BEFORE = lazy_pattern(r"(?<![\d.,])(\d+) \Z")
_AMONG_BULLETS = lazy_pattern(rf"(?::|^[ \t]*{_MINUS}.*)\s*\n[ \t]*\Z", re.MULTILINE)
_NEXT_BULLET = lazy_pattern(rf".*\n\s*{_MINUS}")
_WORD_AFTER = lazy_pattern(rf" ?(?!{_CURRENCY})[^\W\d]")
_BRACKET_BEFORE = lazy_pattern(rf"(?:{_CURRENCY} *)?[(\uff08] *(?P<currency>{_CURRENCY} ?)?\Z")
_BRACKET_AFTER = lazy_pattern(rf"(?P<currency> ?{_CURRENCY})? *[)\uff09]")
_CELL_START = lazy_pattern(r"(?:\A|[\n\t|:=]|  ) *\Z")
_CELL_END = lazy_pattern(rf"(?: ?{_CURRENCY})?(?: *(?:[\r\n\t|]|\Z)|  | \(?\d)")
_MARK_BEFORE = lazy_pattern(rf"(?:(?i:\b(?:minus|negative|[CD]R\.?))[ \t]+|[▲△±] ?)(?:{_CURRENCY} ?)?\Z")
_MARK_AFTER = lazy_pattern(rf"(?: ?{_CURRENCY})?(?:\t| {{0,3}})\(?(?i:[CD]R|DB|credit|debit)(?![^\W\d])\)?")
# With none of these around it, a number is plainly positive.
_MAY_FOLLOW_A_SIGN = lazy_pattern(rf"{_MINUS}|[(\uff08▲△±]|(?i:minus|negative|[CD]R\b)")

_GAP = "[ \u00a0\u2007\u2009\u202f]"
# Groups of three after a head that is no piece of a date, a time or a code.
_SPACED = lazy_pattern(
    rf"(?<![\d.,])(?<!\d[-/:])(?P<head>[1-9]\d{{0,2}})(?P<gap>{_GAP})"
    rf"(?P<rest>\d{{3}}(?:{_GAP}\d{{3}}){{0,5}}(?P<decimals>[.,]\d{{1,4}})?)(?![.,]?\d)"
)
_COUNTS = "qty|quantity|count|pcs|units|qté|quantité|menge|anzahl|anz|stk|aantal|antal|cantidad|cant|qtd|ilość"
_BEFORE_A_COUNT = lazy_pattern(
    rf"(?:\b(?:{_COUNTS}|x|no|nr|item|line|pos|page|row|unit|suite|apt|flat|room|level|floor|size|week|day"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june|july|august|september"
    r"|october|november|december)[.:]{0,2}\s*|[#\u00d7] ?)\Z",
    re.IGNORECASE,
)
_COUNT_HEADING = lazy_pattern(rf"\b(?:{_COUNTS})\b[^\d\n]{{0,200}}$", re.IGNORECASE | re.MULTILINE)
_BEFORE_AN_AMOUNT = lazy_pattern(
    rf"(?:(?:{_CURRENCY}|[:=]|(?i:total\w*|\b(?:sum|summe|amount|due|balance|price|pay|paid|costs?|net|gross|of|is|for"
    rf"|ttc|ht|tva|vat|tax|montant|prix|payer|betrag|gesamt|razem|celkem|итого)))\s*|(?<!\w){_MINUS}|\()\Z"
)
_NUMBER_BEFORE = lazy_pattern(rf"(?<![\w.,/:-])(\d{{1,3}}|\d+(?:{_GAP}\d{{3}})*[.,]\d\d)(?: ?{_CURRENCY}| ?x)?[ \t]+\Z")
_NUMBER_AFTER = lazy_pattern(
    rf"(?: ?{_CURRENCY})?[ \t=]+(?:{_CURRENCY} ?)?(\d{{1,3}}(?:{_GAP}\d{{3}})+|\d{{1,12}})([.,]\d\d)?"
)
_OTHER_THOUSANDS = lazy_pattern(r"(?<![\d.,])(?:\d{1,3}(?:[.,'\u2019]\d{3})+|[1-9]\d{3,8})[.,]\d\d(?![.,]?\d)")
_SPACED_THOUSANDS = lazy_pattern(rf"(?<![\d.,])[1-9]\d{{0,2}}{_GAP}0\d\d[.,]\d\d(?!\d)")
# A line such as "Pens 2 9,50", whose numbers cannot be one.
_CLOSE_COLUMNS = lazy_pattern(r"(?<=[^\W\d] )[1-9]\d{0,2} \d\d?(?:[.,]\d\d(?![.,]?\d)|$)", re.MULTILINE)
_DIGIT_GAP = lazy_pattern(r"\d\s+\d")
# Figures in two cells of a table. More of them may be the boxes of a form, which hold one number.
_TWO_CELLS = lazy_pattern(r"(?<![\d\t])(\d+)\t+(\d+)(?![\d\t])")
_IN_THOUSANDS = lazy_pattern(r"[1-9]\d{0,2}(?:(?:\s\d{3})+|(?:\s\d\d)+\s\d{3})(?:[.,]\d+)?|\S+")


class Signs(NamedTuple):
    """The signs that a number's place can be read with. `span` takes in the mark of a negative one."""

    positive: bool
    negative: bool
    span: Span

    def allow(self, number: Decimal) -> bool:
        return not number or (self.negative if number < 0 else self.positive)


class WholeNumbers:
    """Judges places in one text. A place here is that of a number's digits."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._first_matches: dict[re.Pattern[str], re.Match[str] | None] = {}

    def is_whole(self, number: Decimal, place: Span) -> bool:
        """Whether the place has this number's sign, and is no piece of a number with spaces or an exponent."""
        start, end = place
        if _EXPONENT_AFTER.match(self._text, end) or _MANTISSA_BEFORE.search(self._text, max(start - 3, 0), start):
            return False
        return self.signs(place).allow(number) and not self.spaced_around(place)

    def is_whole_copy(self, value: str, place: Span) -> bool:
        """Whether a string that stands at this place leaves no sign and no thousands behind, if it is an amount."""
        if not ((amount := _AMOUNT.fullmatch(value.strip())) and (digits := _NUMBER.search(self._text, *place))):
            return True
        sign = -1 if amount["minus"] or amount["inner"] else 1
        is_a_name = amount["digits"].isdecimal() and len(amount["digits"]) >= _DIGITS_OF_A_NAME
        return is_a_name or self.is_whole(Decimal(sign), digits.span())

    def signs(self, place: Span) -> Signs:
        start, end = place
        before = self._text[max(start - _REACH, 0) : start]
        if _MAY_FOLLOW_A_SIGN.search(before[-12:]):
            if dash := _DASH_BEFORE.search(before, max(len(before) - 24, 0)):
                signs = self._after_a_dash(dash, place)
                if signs.negative:
                    return signs
            elif (opening := _BRACKET_BEFORE.search(before)) and (closing := _BRACKET_AFTER.match(self._text, end)):
                return self._in_brackets(opening, closing, place)
            elif mark := _MARK_BEFORE.search(before):
                return Signs(True, True, (start - len(mark[0]), end))
        if mark := _MARK_AFTER.match(self._text, end):
            # A credit is negative on an invoice, and positive on a bank statement.
            return Signs(True, True, (start, mark.end()))
        if dash := _DASH_AFTER.match(self._text, end):
            # "3- or 4-day" and "9.50 - tea" have no sign.
            if dash["gap"] and not _CELL_END.match(self._text, dash.end()):
                return Signs(True, False, place)
            is_sure = _WITH_DECIMALS.search(self._text, start, end) and not (dash["gap"] or dash["more"])
            return Signs(not is_sure, True, (start, dash.end() - len(dash["more"] or "")))
        return Signs(True, False, place)

    def _after_a_dash(self, dash: re.Match[str], place: Span) -> Signs:
        text, (start, end) = self._text, place
        before, span = dash.string[: dash.start("dash")], (start - len(dash.string) + dash.start("dash"), end)
        has_decimals = bool(_WITH_DECIMALS.search(text, start, end))
        if _RANGE_START.search(before[-8:]) or (dash["gap"] and _RANGE_START.search(before[-9:-1])):
            # A range or a code, though "2 - 5.00" may be two columns.
            return Signs(True, has_decimals and bool(dash["gap"]), span)
        if _LABEL_OF_A_NAME.search(before[-12:]) and not has_decimals:
            return Signs(True, True, span)
        follows_a_currency = dash.start() < dash.start("dash")
        if before[-1:].isalpha() and not (follows_a_currency and has_decimals):
            return Signs(True, has_decimals or follows_a_currency, span)
        if dash["gap"]:
            is_a_minus = dash["dash"] == "\u2212" or follows_a_currency
            # A bullet or a pause stands before a count, as in "- 20 boxes".
            is_a_count = text[start:end].isdecimal() and _WORD_AFTER.match(text, end)
            return Signs(not is_a_minus, is_a_minus or not is_a_count, span)
        lower = _WHOLE_NUMBER_BEFORE.search(before)
        is_a_range = lower and text[start:end].isdecimal() and 1 < Decimal(lower[1]) < Decimal(text[start:end])
        is_a_bullet = (
            not before.rpartition("\n")[2].strip()
            and _WORD_AFTER.match(text, end)
            and (_AMONG_BULLETS.search(before) or _NEXT_BULLET.match(text, end, end + 4 * _REACH))
        )
        is_a_rule = before.endswith((dash["dash"], "+/", "+")) or dash["dash"] in "\u2014\u2015"
        return Signs(bool(is_a_range or is_a_bullet or is_a_rule), True, span)

    def _in_brackets(self, opening: re.Match[str], closing: re.Match[str], place: Span) -> Signs:
        """Return the signs of a number in brackets: negative in accounts, but not in "five dollars ($5.00)"."""
        before, written = opening.string[: opening.start()], self._text[place[0] : place[1]]
        span = place[0] - len(opening[0]), closing.end()
        if written.isdecimal():
            if not _CELL_END.match(self._text, span[1]):
                return Signs(True, False, place)
            is_labelled = len(written) < 4 and _BEFORE_AN_AMOUNT.search(before + opening[0].partition("(")[0])
            return Signs(not is_labelled, True, span)
        has_currency = opening["currency"] or closing["currency"]
        follows_a_label = before.rstrip()[-1:].isalpha() and not has_currency
        starts_a_cell = _CELL_START.search(before) or _BEFORE_AN_AMOUNT.search(before) or opening[0][0] not in "(\uff08"
        is_money = re.search(r"[.,]\d\d\d?\Z", written)
        ends_a_cell = _CELL_END.match(self._text, span[1]) or (before.rstrip().endswith(":") and not has_currency)
        return Signs(not (is_money and (starts_a_cell or follows_a_label) and ends_a_cell), True, span)

    def spaced_around(self, place: Span) -> Span | None:
        """Return the longer number with spaces between its thousands that this place is surely a piece of."""
        text, (start, end) = self._text, place
        if not (text[max(start - 2, 0) : start][:1].isdecimal() or text[end + 1 : end + 2].isdecimal()):
            return None
        first = start
        while first > max(start - _REACH, 0) and (text[first - 1].isdecimal() or text[first - 1] in " .,\u00a0\u202f"):
            first -= 1
        for found in _SPACED.finditer(text, first, end + _REACH):
            if found.start() <= start and end <= found.end() and found.span() != place:
                is_a_column = place in (found.span("head"), found.span("rest")) or not found["decimals"]
                return None if is_a_column and self._may_be_columns(found) else found.span()
        return None

    def _may_be_columns(self, found: re.Match[str]) -> bool:
        """Whether the first group may be a number of its own, such as a quantity before a price."""
        text, (start, end) = self._text, found.span()
        if found["gap"] != " " or found["rest"].startswith("0"):
            return False
        before = text[max(start - _REACH, 0) : start]
        is_an_amount = _BEFORE_AN_AMOUNT.search(before)
        if _BEFORE_A_COUNT.search(before) or (before[-1:].isalpha() and not is_an_amount):
            return True
        head, rest, whole = _value(found["head"]), _value(found["rest"]), _value(found[0])
        earlier, later = _NUMBER_BEFORE.search(before), _NUMBER_AFTER.match(text, end)
        previous, following = earlier and _value(earlier[1]), later and _value(later[1] + (later[2] or ""))
        if previous and previous * whole == following:
            return False
        has_other_thousands = self._first(_OTHER_THOUSANDS) and not self._first(_SPACED_THOUSANDS)
        if head * rest == following or (previous and previous * head == rest) or has_other_thousands:
            return True
        if is_an_amount:
            return False
        if not found["decimals"] and len(found["head"]) == 3 and " " in found["rest"]:
            # A row of numbers, as in "100 200 300".
            return "000" not in found["rest"]
        heading = self._first(_COUNT_HEADING)
        if not earlier and ((heading and heading.start() < start) or self._first(_CLOSE_COLUMNS)):
            return True
        # Few who write a decimal point part their thousands by spaces.
        return (found["decimals"] or "").startswith(".") and not self._first(_SPACED_THOUSANDS)

    def _first(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Return a pattern's first match in the whole text, which is searched only once."""
        if pattern not in self._first_matches:
            self._first_matches[pattern] = pattern.search(self._text)
        return self._first_matches[pattern]


def regroups_digits(value: str, written: str) -> bool:
    """Whether a copy makes one number of two, or two of one, as "125" does of "1 25". Spaces otherwise do not count."""
    if not (_DIGIT_GAP.search(value) or _DIGIT_GAP.search(written)):
        return False
    if any(cells[1] + cells[2] in value for cells in _TWO_CELLS.finditer(written)):
        return True
    for ours, theirs in zip(_runs_of_digits(value), _runs_of_digits(written), strict=False):
        if ours.split() == theirs.split() or (_IN_THOUSANDS.fullmatch(ours) and _IN_THOUSANDS.fullmatch(theirs)):
            continue
        groups = [*ours.split(), *theirs.split()]
        digits = "".join(ours.split())
        # A postcode or a sort code is shorter than a phone number, but has no single digits.
        shortest = _DIGITS_OF_A_NAME if min(map(len, groups)) == 1 else 5
        if len(digits) < shortest or any(_WITH_DECIMALS.search(group) and len(groups) == 3 for group in groups):
            return True
    return False


def _runs_of_digits(text: str) -> list[str]:
    return re.findall(r"\d+(?:(?:\s+|[.,])\d+)*", re.sub(" ?([.,]) ?", r"\1", " ".join(text.split())))


def _value(written: str) -> Decimal:
    return Decimal("".join(written.split()).replace(",", "."))
