"""Values from the environment, and keeping keys and passwords out of messages and the audit trail.

Our own messages show a URL by its safe parts. Striking is for the words of others, and never for a record's values.
"""

import json
import logging
import os
import re
from base64 import b64encode, urlsafe_b64encode
from functools import lru_cache
from html import escape
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, unquote_plus

from extract.errors import ConfigError
from extract.wording import setting

FIX_FOR_EMPTY = "Give it a value. The shell's value wins over an --env-file's, even when it is empty."
_HIDDEN = "***"
# Striking anything shorter would mangle ordinary words.
_SHORTEST_SECRET = 6
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CREDENTIAL_NAME = re.compile(r"auth|key|token|secret|pass|pwd|credential|cookie|signature|\b(sig|code)\b", re.I)
# A word may have a prefix, as in PGPASSWORD and APIKEY, but KEYWORD and AUTHOR are other words.
_CREDENTIAL_WORD = (
    r"(?:auth(?:ori[sz]ation|entication)?|(?<!mon|tur)key|token|secret|(?<!by)(?<!com)pass(?:w(?:or)?d|phrase|code)?"
    r"|pwd|credential|cookie|signature|^sig$|^code$)"
)
_UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_RANDOM_WORD = re.compile(rf"(?<![A-Za-z0-9])(?:(?=[A-Za-z]*[0-9])[A-Za-z0-9]{{16,}}|{_UUID})")

# A variable can stand for the start of a URL.
_SCHEME = re.compile(r"\s*(?:[\w+.:${}-]+://|\$\{\w+\}(?=.*[?@]))")
_URL_IN_TEXT = re.compile(r"""(?<![\w+])[A-Za-z][\w+]{0,30}://[^\s"<>]*[^\s"<>'`.,;:)]""")
_HOST = r"(?:\[[\w:.%]+\]|[\w.%*${}-]*)(?::(?:[0-9]*|\$\{\w+\}))?"
_HOSTS = re.compile(rf"{_HOST}(?:,{_HOST})*")
# What follows an odd character, as in `/sales;password=a/b`, is no part of the path.
_NOT_A_PATH = re.compile(r"[^\w/.~%*${}-].*", re.DOTALL)
_SAFE_PARAMETER = re.compile(
    r"(?:api[-_]version|host|hostaddr|port|user|dbname|service|application_name|connect_timeout|target_session_attrs"
    r"|channel_binding|passfile|ssl(?:mode|rootcert|cert|key)|charset|driver|mode|uri|timeout)=[\w.,/%+-]*"
    r"|options=-c(?:%20|\+)?search_path(?:=|%3D)[\w,]+"
    r"|[\w-]+=\$\{\w+\}"
)
# No file has so long a name, and leaving it out keeps the search short.
_CONNECTION_STRING = re.compile(r"^.{256}|=[^=]*[\s;&][^=\s;&]*=|:.*@|\?.*=|(?:pass|pwd)\w*\s*=", re.I | re.S)


class _Secret(NamedTuple):
    text: str
    # False for a value that only may be one, such as that of a header whose meaning we do not know.
    is_credential: bool


_secrets: list[_Secret] = []


def masked(url: str) -> str:
    """Return a URL or a SQLite path with only the parts that are known to be safe. A `${VAR}` stays as written."""
    scheme = _SCHEME.match(url)
    if not scheme:
        return _HIDDEN if "://" in url else _safe_file(url)
    login, at, rest = url[scheme.end() :].rpartition("@")
    user, colon, password = login.partition(":")
    if scheme[0].endswith("sqlite://") and url.startswith("/", scheme.end()):
        file, _, query = url[scheme.end() :].partition("?")
        return scheme[0] + _safe_file(file) + _safe_query(query)
    address, _, query = rest.partition("#")[0].partition("?")
    hosts, slash, path = address.partition("/")
    # The @ may be in the path or the query, and then there is no telling where a password ends.
    if re.search(r"[/?#=;]", user) or re.match(r"[^?&;]*[?&;][^=]*=", password) or not _HOSTS.fullmatch(hosts):
        return scheme[0] + _HIDDEN
    if scheme[0].lower().lstrip().startswith(("http", "$")):
        # Some services take their key as the user's name, or in the path.
        user, path = _unless_a_variable(user), _RANDOM_WORD.sub(_HIDDEN, path)
    login = f"{user}{colon}{_unless_a_variable(password)}{at}"
    return f"{scheme[0]}{login}{hosts}{slash}{_NOT_A_PATH.sub(_HIDDEN, path)}{_safe_query(query)}"


def _unless_a_variable(part: str) -> str:
    return part if not part or _VARIABLE.fullmatch(part) else _HIDDEN


def _safe_query(query: str) -> str:
    given = [pair for pair in query.split("&") if pair]
    safe = [pair for pair in given if _SAFE_PARAMETER.fullmatch(pair)]
    return "?" * bool(given) + "&".join(safe + [_HIDDEN] * (safe != given))


def _safe_file(path: str) -> str:
    """Hide a file's path from the first step that looks like a connection string."""
    steps = path.split("/")
    odd = next((index for index, step in enumerate(steps) if _CONNECTION_STRING.search(step)), None)
    return path if odd is None else "/".join([*steps[:odd], _HIDDEN])


def with_urls_masked(message: str) -> str:
    return _URL_IN_TEXT.sub(lambda found: masked(found[0]), message)


def expand(template: str, key: str, *, may_be_empty: bool = True) -> str:
    """Replace each `${VAR}` in the value of the pipeline key `key`."""

    def value_of(variable: re.Match[str]) -> str:
        value = os.environ.get(variable[1])
        if value is None:
            raise ConfigError(
                f"{setting(key)} uses {variable[0]}, which is not set. "
                "Export it, or give a file that sets it with --env-file."
            )
        if not (may_be_empty or value.strip()):
            raise ConfigError(f"{setting(key)} uses {variable[0]}, and that variable is empty. {FIX_FOR_EMPTY}")
        if _CREDENTIAL_NAME.search(variable[1]):
            remember(value.strip())
        is_password = "://" in template[: variable.start()] and template[variable.end() :].startswith("@")
        return quote(value, safe=":") if is_password else value

    return _VARIABLE.sub(value_of, template)


def variables_in(template: str) -> list[str]:
    """Return the values that `expand` puts in."""
    return [os.environ.get(name, "").strip() for name in _VARIABLE.findall(template)]


def is_credential(name: str, value: str) -> bool:
    """Whether a header or a parameter is a credential, by its name or by the look of its value."""
    return bool(_CREDENTIAL_NAME.search(name) or _RANDOM_WORD.search(value))


def is_secret_variable(name: str, value: str) -> bool:
    """Whether an environment variable holds a secret.

    This is narrower than `is_credential`, since most variables are settings, whose values may stand in a record.
    """
    words = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
    # A number is a secret in DB_PASSWORD, but not in MAX_TOKENS or TOKEN_LIMIT.
    word_end = "$" if re.fullmatch(r"[-+]?[\d.,_]+", value.strip()) else "s?(?![a-z])"
    return bool(re.search(_CREDENTIAL_WORD + word_end, words) or _RANDOM_WORD.search(value))


def holds_a_credential(url: str) -> bool:
    """Whether a credential is written out in an endpoint's URL."""
    literal = _VARIABLE.sub("", url)
    has_login = re.search(r"^[^/]*//[^/]*[^/:][^/]*@|:[^/]+/.*[^/]@", literal.replace("://", "//", 1))
    return bool(has_login) or any(value and is_credential(name, value) for name, value in _parameters(literal))


def _parameters(url: str) -> list[tuple[str, str]]:
    """Return a URL's parameters that are not known to be safe, with any that stand behind the wrong separator."""
    pairs = [*re.split("[&#]", url.partition("?")[2]), *re.findall(r"[?&;\s](\w+=[^?&;\s]+)", url)]
    given = (pair for pair in pairs if not _SAFE_PARAMETER.fullmatch(pair))
    return [(name, value) if equals else ("", name) for name, equals, value in (pair.partition("=") for pair in given)]


def remember(secret: str, *, is_credential: bool = True) -> None:
    """Have this value struck from now on."""
    if len(secret) >= _SHORTEST_SECRET and _Secret(secret, is_credential) not in _secrets:
        _secrets.append(_Secret(secret, is_credential))


def remember_credential(value: str) -> None:
    """Remember a credential, and its token alone: a server may repeat that without its `Bearer` or its quotes."""
    remember(value.strip())
    remember(value.strip(" \"'").rpartition(" ")[2])


def remember_members(value: Any, name: str = "") -> None:
    """Remember each text in a JSON value whose name is a credential's."""
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else ((name, item) for item in value):
            remember_members(member, key)
    elif isinstance(value, str) and _CREDENTIAL_NAME.search(name):
        remember_credential(value)


def looks_like_a_key(word: str) -> bool:
    return bool(_RANDOM_WORD.search(word)) and not word.isupper()


def without_random_words(text: str) -> str:
    """Hide each word that looks like a key, for a text that may hold one which is not known."""
    return _RANDOM_WORD.sub(_HIDDEN, text)


def remember_url(url: str) -> None:
    """Remember all that a server or a driver could repeat of what `masked` leaves out."""
    rest, is_http = url.partition("://")[2], url.lower().startswith("http")
    # The first @ ends the login for some parsers, and the last for others.
    for login in {rest.partition("@")[0], rest.rpartition("@")[0]} if "@" in rest else ():
        user, colon, password = map(unquote, login.partition(":"))
        remember(password)
        if is_http:
            remember(user, is_credential=is_credential("", user))
            for encoding in ("utf-8", "latin-1"):
                remember(b64encode(f"{user}:{password}".encode(encoding, "replace")).decode())
        if colon and 0 < len(password) < _SHORTEST_SECRET:
            remember(f"{user}:{password}")
    for name, value in _parameters(url):
        for form in {value, unquote(value), unquote_plus(value)} - {""}:
            long_enough = form if len(form) >= _SHORTEST_SECRET else f"{name}={form}"
            remember(long_enough, is_credential=is_credential(name, form))
    for word in _RANDOM_WORD.findall(rest.partition("?")[0].partition("/")[2]) if is_http else ():
        remember(word)


def strike(text: str) -> str:
    """Return a message, or the audit trail's copy of a reply, without the keys and passwords that are known."""
    return _struck(text, tuple(secret.text for secret in _secrets if secret.is_credential)) if _secrets else text


def strike_from_error(message: str) -> str:
    """Return the words of a server or a driver without whatever may be secret. They hold no record's value."""
    return with_urls_masked(_struck(message, tuple(secret.text for secret in _secrets)))


def strike_from_log(record: logging.LogRecord) -> bool:
    """Strike secrets from a line of the log. This is a filter for a library that logs each URL which it asks for."""
    record.msg, record.args = strike_from_error(record.getMessage()), None
    return True


def _struck(text: str, secrets: tuple[str, ...]) -> str:
    return _pattern(secrets).sub(_HIDDEN, text) if secrets else text


@lru_cache(maxsize=4)
def _pattern(secrets: tuple[str, ...]) -> re.Pattern[str]:
    forms = {form for secret in secrets for form in (secret, *_in_base64(secret))}
    return re.compile("|".join(map(_however_escaped, sorted(forms, key=len, reverse=True))))


def _in_base64(secret: str) -> list[str]:
    """Return the base64 characters that depend on the secret alone, for each of the three bytes where it may start."""
    data = secret.encode(errors="replace")
    return [
        encode(bytes(before) + data)[(0, 2, 3)[before] : (before + len(data)) * 4 // 3].decode()
        for before in range(3)
        for encode in (b64encode, urlsafe_b64encode)
    ]


def _however_escaped(secret: str) -> str:
    """Return a pattern for the text as it is, and as JSON, a URL or HTML would spell it."""
    pieces = []
    for character in secret:
        if character.isascii() and character.isalnum():
            pieces.append(character)
            continue
        units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        spellings = [
            "".join(rf"\\{{1,4}}u{unit}" for unit in units),
            "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace")),
            re.escape(json.dumps(character)[1:-1]) if character < " " else "",
            f"&#(?:0*{ord(character)}|x0*{ord(character):x});",
            escape(character) if character in '&<>"' else r"\+" if character == " " else "",
            r"\\{1,4}" if character == "\\" else rf"\\{{0,7}}{re.escape(character)}",
        ]
        pieces.append(f"(?i:{'|'.join(filter(None, spellings))})")
    # The password `postgres` is not in `postgresql`.
    return "".join(pieces) + "(?![a-z])" * (secret.isalpha() and secret.islower())
