"""Dividing a record into documents: numbering its pages, asking, in windows if need be, and cutting each one out."""

from extract.config.pipeline import OTHER
from extract.planning.dividing.answers import divisions_in, judged, pages_named
from extract.planning.dividing.cutting import Cut, cut_out
from extract.planning.dividing.numbering import Division, numbering_of, page_count
from extract.planning.dividing.question import DividingSchema
from extract.planning.dividing.tagged import tagged
from extract.planning.dividing.unread import unread_of_the_record
