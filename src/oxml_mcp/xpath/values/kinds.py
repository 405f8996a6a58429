"""The kinds of value that "auto" tells apart in order to order them."""

from __future__ import annotations

from typing import Any, NamedTuple


class Kind(NamedTuple):
    """Values of one kind have one order. Two kinds of one family need a conversion."""

    #: number, version, date, period, time, duration, text, blank or nan
    family: str
    #: Empty for the family's standard form.
    form: str = ""


class Reading(NamedTuple):
    kind: Kind
    #: What is compared, for each way in which a value of this kind may have been meant.
    keys: tuple[Any, ...]


NUMBER, VERSION, DATE = Kind("number"), Kind("version"), Kind("date")
TEXT, BLANK, NAN = Kind("text"), Kind("blank"), Kind("nan")
#: Versions that are dates too: 31.12.25 is as likely to be one, and 2.9.10 is not.
DATE_OR_VERSION, VERSION_OR_DATE = Kind("version", "likely date"), Kind("version", "possible date")
