"""Mails, mailboxes and their attachments."""
