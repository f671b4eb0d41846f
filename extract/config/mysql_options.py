"""The options in a MySQL URL. Services write them for other languages' drivers, each with its own words for TLS."""

import json
import re
import ssl
from collections.abc import Collection, Mapping
from enum import IntEnum

from extract.errors import ConfigError, did_you_mean


class Tls(IntEnum):
    """The values of MySQL's `ssl-mode`, weakest first."""

    DISABLED = 0
    PREFERRED = 1
    REQUIRED = 2
    VERIFY_CA = 3
    VERIFY_IDENTITY = 4


def _switch(on: Tls, off: Tls | None) -> dict[str, Tls | None]:
    return dict.fromkeys(("true", "1", "yes", "on"), on) | dict.fromkeys(("false", "0", "no", "off"), off)


def _plain(word: str) -> str:
    return re.sub("[-_]", "", word).lower()


_MODES: dict[str, Tls | None] = {
    **{_plain(mode.name): mode for mode in Tls},
    "disable": Tls.DISABLED,
    "prefer": Tls.PREFERRED,
    "require": Tls.REQUIRED,
    "verifyfull": Tls.VERIFY_IDENTITY,
}
# What each value of each option asks for, by their plain spellings. None asks for nothing.
_ASKS: dict[str, Mapping[str, Tls | None]] = {
    "sslmode": _MODES,
    "ssl": _switch(Tls.REQUIRED, Tls.DISABLED) | _MODES,
    "usessl": _switch(Tls.REQUIRED, Tls.DISABLED),
    "requiressl": _switch(Tls.REQUIRED, None),
    "tls": _switch(Tls.VERIFY_IDENTITY, Tls.DISABLED) | {"skipverify": Tls.REQUIRED, "preferred": Tls.PREFERRED},
    "sslaccept": {"strict": Tls.VERIFY_IDENTITY, "acceptinvalidcerts": Tls.REQUIRED},
    "ssldisabled": _switch(Tls.DISABLED, None),
    "sslverifycert": _switch(Tls.VERIFY_CA, None),
    "verifyservercertificate": _switch(Tls.VERIFY_CA, None),
    "sslverifyidentity": _switch(Tls.VERIFY_IDENTITY, None),
    "sslverifyservercert": _switch(Tls.VERIFY_IDENTITY, None),
    "sslcheckhostname": _switch(Tls.REQUIRED, Tls.REQUIRED),
}
_OF_THE_NAME = ("sslverifyidentity", "sslcheckhostname")
_OF_THE_CERTIFICATE = ("sslverifycert", "verifyservercertificate", "sslverifyservercert")
_SETTINGS = ("sslca", "sslrootcert", "sslcapath", "sslcert", "sslkey", "sslkeypassword", "sslcipher")
# They tune another driver's pool, or say what is set here anyway.
_NOT_NEEDED = (
    *("connectionlimit", "pooltimeout", "reconnect", "autoreconnect", "allowpublickeyretrieval"),
    *("useunicode", "characterencoding", "servertimezone", "parsetime"),
)


def split_options(
    query: Mapping[str, str], known: Collection[str], key: str
) -> tuple[dict[str, str], dict[str, object]]:
    """Return the options that stay in the URL, and PyMySQL's arguments for those about TLS.

    `known` are the names that PyMySQL takes, and `key` is the pipeline key that has the URL.
    """
    names = {_plain(name): name for name in known} | {"socket": "unix_socket"}
    others, of_tls = {}, {}
    for name, value in query.items():
        if (plain := _plain(name)) in (*_ASKS, *_SETTINGS):
            of_tls[plain] = (name, value)
        elif plain in names and plain not in _NOT_NEEDED:
            others[names[plain]] = value
        elif plain not in _NOT_NEEDED:
            raise ConfigError(
                f"`{key}` has the option `{name}`, which the MySQL driver does not know. Remove it. "
                f"For TLS, give ssl-mode and ssl-ca.{did_you_mean(name, [*known, 'ssl-mode'])}"
            )
    settings = {plain: value for plain, (_, value) in of_tls.items() if plain in _SETTINGS and value}
    # In a URL for Prisma, which alone has `sslaccept`, `sslcert` is the authority's certificate.
    if "sslcert" in settings and "sslkey" not in settings and "sslaccept" in of_tls:
        settings["sslca"] = settings.pop("sslcert")
    asked = {plain: _asked_by(plain, *option, key) for plain, option in of_tls.items() if plain in _ASKS}
    mode = _mode(asked, {plain: _plain(value) for plain, (_, value) in of_tls.items()}, settings, key)
    if mode is Tls.PREFERRED:
        return others, {}
    return others, {"ssl_disabled": True} if mode is Tls.DISABLED else {"ssl": _context(mode, settings, key)}


def _asked_by(plain: str, name: str, value: str, key: str) -> Tls | None:
    if plain == "ssl" and value.startswith("{"):
        # As Node's driver takes it.
        for verifies in (True, False):
            if re.sub(r"\s", "", value) == json.dumps({"rejectUnauthorized": verifies}, separators=(",", ":")):
                return Tls.VERIFY_IDENTITY if verifies else Tls.REQUIRED
    if _plain(value) not in _ASKS[plain]:
        modes = ", ".join(mode.name for mode in Tls)
        raise ConfigError(f"`{key}` has an unknown value for `{name}`. In its place, give ssl-mode as one of {modes}.")
    return _ASKS[plain][_plain(value)]


def _mode(asked: Mapping[str, Tls | None], values: Mapping[str, str], settings: Mapping[str, str], key: str) -> Tls:
    """Return the strictest mode that any option asks for. An authority is used in full, unless one says otherwise."""
    modes = {mode for mode in asked.values() if mode is not None}
    if Tls.DISABLED in modes:
        if max(modes) > Tls.PREFERRED:
            raise ConfigError(f"`{key}` has one option that turns TLS off, and one that asks for it. Remove either.")
        return Tls.DISABLED
    off = {plain for plain, value in values.items() if value in ("false", "0", "no", "off")}
    if settings:
        modes.add(Tls.REQUIRED)
    has_authority = not settings.keys().isdisjoint(("sslca", "sslrootcert", "sslcapath"))
    if has_authority and off.isdisjoint(_OF_THE_CERTIFICATE) and values.get("sslaccept") != "acceptinvalidcerts":
        skips_the_name = "sslmode" in asked or not off.isdisjoint(_OF_THE_NAME)
        modes.add(Tls.VERIFY_CA if skips_the_name else Tls.VERIFY_IDENTITY)
    if "sslcheckhostname" in asked.keys() - off:
        modes.add(Tls.VERIFY_IDENTITY)
    return max(modes, default=Tls.PREFERRED)


def _context(mode: Tls, settings: Mapping[str, str], key: str) -> ssl.SSLContext:
    """Return the TLS context. Without an authority of its own, it trusts the system's."""
    try:
        authority = settings.get("sslca") or settings.get("sslrootcert")
        context = ssl.create_default_context(cafile=authority, capath=settings.get("sslcapath"))
        if "sslcert" in settings:
            # With no password at all, OpenSSL would ask for one at the terminal.
            context.load_cert_chain(settings["sslcert"], settings.get("sslkey"), settings.get("sslkeypassword", ""))
        if "sslcipher" in settings:
            context.set_ciphers(settings["sslcipher"])
    except OSError as error:
        raise ConfigError(
            f"`{key}` names a certificate, a key or a cipher that cannot be used: {error.strerror or error}. "
            "Check that ssl-ca, ssl-cert and ssl-key are the paths of PEM files."
        ) from None
    # The certificates that MySQL makes for itself fail the strict rules, which Python 3.13 turns on.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.check_hostname = mode is Tls.VERIFY_IDENTITY
    context.verify_mode = ssl.CERT_REQUIRED if mode >= Tls.VERIFY_CA else ssl.CERT_NONE
    return context
