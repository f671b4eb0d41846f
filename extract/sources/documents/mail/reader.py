"""A mail, as a mail program shows it."""

import codecs
from email.message import EmailMessage

from extract.errors import missing_extra
from extract.records import Matters, Unread
from extract.sources.documents import html
from extract.sources.documents.attachments.kinds import CALENDAR, WINMAIL, charset_of, is_litter, reader_of
from extract.sources.documents.mail import mime
from extract.sources.documents.mail.body import Body, of_text, stacked
from extract.sources.documents.mail.endings import cut_off, lacks_its_closing_line, sign_of_a_cut
from extract.sources.documents.mail.versions import preferred, says_no_more
from extract.sources.documents.plain import decoded, in_charset
from extract.sources.reading import Attachment, Document, OtherFormat, ReadOptions, Unreadable, formats

_SIGNED_OR_ENCRYPTED = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_MAILS = ("message/rfc822", "message/global")
_REPORTS = ("delivery-status", "disposition-notification", "feedback-report")


def read(content: bytes, options: ReadOptions) -> Document:
    if b"\0" in content[:8]:
        raise Unreadable("It is not a mail as it was sent: it may have been saved as UTF-16. Save it again as .eml.")
    message = mime.parsed(content := content.removeprefix(codecs.BOM_UTF8).lstrip())
    sign = sign_of_a_cut(message, content)
    document = _Mail(message, options, may_be_cut=bool(sign)).document()
    document.unread[:0] = [cut_off(sign)] if sign else []
    return document


class _Mail:
    """Walks through one mail's parts. Each gives its share of the body, or is set aside as a file."""

    def __init__(self, message: EmailMessage, options: ReadOptions, *, may_be_cut: bool) -> None:
        self._message, self._options, self._may_be_cut = message, options, may_be_cut
        self._body = Body(options)
        # By the `id` of its part. HTML may show a picture that comes later in the mail.
        self._files: dict[int, Attachment] = {}
        self._attached, self._invitations, self._winmails = list[Attachment](), list[Attachment](), list[Attachment]()
        self._html: list[str] = []

    def document(self) -> Document:
        self._name_pictures(self._message)
        document = self._of(self._message)
        for winmail in self._winmails:
            document = self._with_winmail(document, winmail)
        document = stacked([*self._invitations_for(document.body.text), document])
        document.attachments += self._body.not_shown(self._attached)
        document.headers = mime.headers_of(self._message)
        return document

    def _name_pictures(self, part: EmailMessage) -> None:
        if part.get_content_maintype() == "multipart":
            for inner in mime.parts_of(part):
                self._name_pictures(inner)
        elif part.get_content_maintype() in ("image", "application"):
            name, place = (str(part.get(header, "")).strip(" <>") for header in ("Content-ID", "Content-Location"))
            self._body.name(self._file(part), name and f"cid:{name}", place)

    def _of(self, part: EmailMessage, within: str = "") -> Document:
        """Return a part's share of the body. `within` is the kind of multipart that it is in."""
        kind = part.get_content_type()
        if kind.startswith("multipart/"):
            return self._of_several(part)
        if kind in _SIGNED_OR_ENCRYPTED or part.get_filename() == "smime.p7m":
            return self._of_signed(part)
        if kind.endswith(_REPORTS) and part.is_multipart():
            blocks = ("\n".join(f"{name}: {value}" for name, value in block.items()) for block in mime.parts_of(part))
            return stacked(map(of_text, blocks))
        # A report shows the mail that it is about, which is often shortened.
        if within == "report" or not part.is_attachment():
            if kind in ("text/plain", "text/html", "text/rfc822-headers"):
                return self._of_text(part)
            if kind in _MAILS:
                return self._of_forwarded(part, is_returned=within == "report")
        return self._of_file(part, within)

    def _of_several(self, part: EmailMessage) -> Document:
        kind, parts = part.get_content_subtype(), mime.parts_of(part)
        if kind == "encrypted":
            return self._lost(part, Unreadable(mime.ENCRYPTED))
        # Where inner parts have the outer ones' boundary, they follow as parts of the outer.
        is_empty = not parts and part is not self._message and not str(part.get_payload()).strip()
        if not (parts or is_empty or self._may_be_cut):
            raise Unreadable("It is cut off or damaged: the parts that it announces are not there. Save it again.")
        if kind == "alternative":
            return self._of_versions(parts)
        return self._of_sequence(parts[:1] if kind == "signed" else parts, kind)

    def _of_sequence(self, parts: list[EmailMessage], within: str) -> Document:
        """Put these parts one below the other. One that cannot be read costs only itself, if another has text."""
        shares, failures = [], []
        for part in parts:
            try:
                shares.append(self._of(part, within))
            except Unreadable as failure:
                failures.append(failure)
        document = stacked(shares)
        if failures and not document.body.text:
            raise failures[0]
        document.unread += (Unread(f"A part of its body: {failure}", Matters.ALWAYS) for failure in failures)
        return document

    def _of_versions(self, parts: list[EmailMessage]) -> Document:
        plain, rich, failures, earlier = list[Document](), Document(), [], len(self._html)
        for version in parts:
            try:
                if version.get_content_type() == "text/plain":
                    plain.append(self._of(version))
                # Versions for a watch or for AMP say what the HTML does.
                elif version.get_content_maintype() != "text" or not _is_another_version(version):
                    shown = self._of(version)
                    rich = shown if shown.body.text.strip() or shown.unread else rich
            except Unreadable as failure:
                failures.append(failure)
        if failures and not rich.body.text:
            raise failures[0]
        return preferred(stacked(plain), rich, "".join(self._html[earlier:]))

    def _of_forwarded(self, part: EmailMessage, *, is_returned: bool) -> Document:
        try:
            inner = mime.inner_mail(part)
            document = _Mail(inner, self._options, may_be_cut=self._may_be_cut or is_returned).document()
        except Unreadable as failure:
            return self._lost(part, failure)
        if is_returned and document.attachments and lacks_its_closing_line(inner):
            document.attachments[-1].content = OtherFormat(
                "The report has only its start. Find the mail as it was sent."
            )
        return document

    def _of_signed(self, part: EmailMessage) -> Document:
        if part is not self._message and part.get_filename() not in (None, "smime.p7m"):
            return self._of_file(part, "")
        try:
            if part.get_param("smime-type") in ("enveloped-data", "authEnveloped-data"):
                raise Unreadable(mime.ENCRYPTED)
            if not formats.has_documents_extra():
                raise Unreadable(str(missing_extra("It is signed as a whole or encrypted. Opening it", "documents")))
            from extract.sources.documents.mail.signed import signed_content

            inner = read(signed_content(mime.content_of(part)), self._options)
        except Unreadable as failure:
            return self._lost(part, failure)
        inner.headers = {}
        return inner

    def _lost(self, part: EmailMessage, failure: Unreadable) -> Document:
        """Report a part that cannot be read. If that is all of the mail, the mail is unreadable."""
        if part is self._message:
            raise failure
        return Document(unread=[Unread(f"A mail inside it: {failure}", Matters.ALWAYS)])

    def _of_text(self, part: EmailMessage) -> Document:
        content = mime.content_of(part)
        try:
            text = self._decoded(part, content)
        except Unreadable:
            if not self._may_be_cut:
                raise
            # The cut may have split a character.
            text = self._decoded(part, content.rstrip(b"\r\n").rstrip(bytes(range(0x80, 0x100))))
        if part.get_content_subtype() == "html":
            self._html.append(text)
            document = self._body.of_html(text)
        elif text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
            raise Unreadable(mime.ENCRYPTED)
        else:
            text = text.replace("\r\n", "\n")
            if str(part.get_param("format")).lower() == "flowed":
                text = mime.unfolded(text, drops_spaces=str(part.get_param("delsp")).lower() == "yes")
            text, files = mime.without_uuencoded_files(mime.without_pgp_signatures(text))
            self._attached += files
            document = of_text(text.strip())
        if mime.has_a_stray_letter(part) and not self._may_be_cut:
            document.unread.append(cut_off("its base64 text stops short"))
        return document

    def _decoded(self, part: EmailMessage, content: bytes) -> str:
        decode = html.decoded_page if part.get_content_subtype() == "html" else decoded
        return decode(content, mime.charset_of(part, content), self._options.encoding)

    def _of_file(self, part: EmailMessage, within: str) -> Document:
        file = self._file(part)
        reader = reader_of(file)
        if reader == WINMAIL:
            self._winmails.append(file)
        elif reader == CALENDAR and not part.is_attachment():
            self._invitations.append(file)
        elif not is_litter(file):
            self._attached.append(file)
            if within != "related" and not part.is_attachment():
                return self._body.of_picture(file)
        return Document()

    def _file(self, part: EmailMessage) -> Attachment:
        if id(part) not in self._files:
            kind = part.get_content_type()
            content = mime.inner_mail(part).as_bytes() if kind in _MAILS else mime.content_of(part)
            file = Attachment(part.get_filename() or "", kind, content, mime.charset_of(part, content))
            if kind == "message/external-body":
                file.content = OtherFormat(mime.ONLY_A_LINK)
            elif mime.has_a_stray_letter(part) and kind != "application/ms-tnef":
                file.content = Unreadable("It is cut off. Ask for it again.")
            self._files[id(part)] = file
        return self._files[id(part)]

    def _with_winmail(self, document: Document, winmail: Attachment) -> Document:
        """Add what Outlook packed. The mail's own text is usually the plain version of that body."""
        try:
            if not formats.has_documents_extra():
                raise Unreadable(str(missing_extra("Reading it", "documents")))
            from extract.sources.documents.mail.outlook import tnef

            packed = tnef.read(_bytes_of(winmail), self._options)
        except Unreadable as failure:
            self._attached.append(Attachment(winmail.name or "winmail.dat", "", failure))
            return document
        packed.headers = {}
        if says_no_more(document.body.text, packed.body.text) and not document.files:
            document.body = of_text("").body
        elif says_no_more(packed.body.text, document.body.text) and not packed.files:
            packed.body = of_text("").body
        return stacked([document, packed])

    def _invitations_for(self, said: str) -> list[Document]:
        """Read the invitations that stand above the body. Their senders often attach each as a file too."""
        shown: dict[bytes, Document] = {}
        for file in self._invitations:
            options = in_charset(self._options, charset_of(file))
            try:
                if formats.has_documents_extra():
                    from extract.sources.documents.mail import calendars

                    shown[_lines_of(file)] = calendars.read(_bytes_of(file), options, said)
                else:
                    shown[_lines_of(file)] = of_text(decoded(_lines_of(file), None, options.encoding))
            except Unreadable as failure:
                shown[_lines_of(file)] = Document(unread=[Unread(f"Its invitation: {failure}", Matters.ALWAYS)])
        self._attached = [
            file for file in self._attached if reader_of(file) != CALENDAR or _lines_of(file) not in shown
        ]
        return list(shown.values())


def _is_another_version(part: EmailMessage) -> bool:
    return part.get_content_subtype() not in ("html", "calendar") and not part.get_filename()


def _bytes_of(file: Attachment) -> bytes:
    if isinstance(file.content, Unreadable):
        raise file.content
    return file.content if isinstance(file.content, bytes) else b""


def _lines_of(file: Attachment) -> bytes:
    return file.content.replace(b"\r\n", b"\n").strip() if isinstance(file.content, bytes) else b""
