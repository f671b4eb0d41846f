"""Mails, mailboxes and their attachments. Each module needs a library of its own, so none is imported here."""
