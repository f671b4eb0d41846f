"""`extract.apply`: a run whose records come from a frame, and whose rows and rejects go back as frames."""

from extract.frames.call import ApplyCall
from extract.frames.result import Model, Result
