"""Mails, mailboxes, invitations and Outlook's items. Some need the `documents` extra, so no module is imported here."""
