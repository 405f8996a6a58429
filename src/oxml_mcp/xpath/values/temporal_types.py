"""elementpath's dates and durations. Import them from here, which enters them in the type tables.

elementpath takes longer to import than a small query takes in all, so this module is imported only
where such a value is first made.
"""

import elementpath.datatypes as datatypes  # `from` would undo `lazy.defer_package`
from elementpath.datatypes import Date10, DateTime10, DayTimeDuration, Time, Timezone

from oxml_mcp.xpath.values.atomic import register

__all__ = ["Date10", "DateTime10", "DayTimeDuration", "Time", "Timezone"]

register(
    duration=datatypes.Duration,
    yearMonthDuration=datatypes.YearMonthDuration,
    dayTimeDuration=DayTimeDuration,
    dateTime=DateTime10,
    date=Date10,
    time=Time,
    gYearMonth=datatypes.GregorianYearMonth10,
    gYear=datatypes.GregorianYear10,
    gMonthDay=datatypes.GregorianMonthDay,
    gMonth=datatypes.GregorianMonth,
    gDay=datatypes.GregorianDay,
)
