"""The files inside a mail, a PDF or a Word file. Those of its readers that run in workers are not imported here."""

from extract.sources.documents.attachments.reader import AttachmentReader
