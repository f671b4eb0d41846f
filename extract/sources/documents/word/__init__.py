"""Word's .docx files, as Word shows them with every tracked change accepted."""

from extract.sources.documents.word.reader import read
