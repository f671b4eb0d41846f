"""What to ask next about a record, and what its answers add up to. Nothing here does I/O or runs user code."""

from extract.planning.excerpts import Excerpt, headings_above
from extract.planning.job_planner import JobPlanner
from extract.planning.lines import units_of
from extract.planning.part_size import SHORTEST_TO_SPLIT, PartSize
from extract.planning.parts import InParts, cancels_other_parts, kind_of_size
from extract.planning.placing import Entry, Given, Placement, Reading
from extract.planning.planner import Conclusion
from extract.planning.sharing import Groups, RequestSize
from extract.planning.showing import is_only_pictures
from extract.planning.unread import in_view_of_unread
