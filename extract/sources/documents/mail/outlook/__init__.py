"""Outlook's items. `msg` and `tnef` read two containers of the same properties, and `shown` makes a document of those.

The formats are Microsoft's MS-OXMSG and MS-OXTNEF, and the properties' numbers are listed in MS-OXPROPS.
"""
