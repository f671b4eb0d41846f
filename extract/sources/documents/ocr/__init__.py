"""Reading the words in a picture. The engines, and NumPy and OpenCV with them, are loaded when first needed."""

from extract.sources.documents.ocr.recognition import Recognized, illegible, read_page, read_region
