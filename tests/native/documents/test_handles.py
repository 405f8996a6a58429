from oxml_mcp.native.documents.handles import Handles


def test_a_handle_is_the_same_for_a_text_and_differs_between_servers():
    handles = Handles(10_000, 60)
    handle = handles.keep("<a>é</a>")
    assert handles.keep("<a>é</a>") == handle
    assert handles.use(handle) == "<a>é</a>".encode()
    assert handle not in (handles.keep("<b/>"), Handles(10_000, 60).keep("<a>é</a>"))


def test_the_least_recently_used_text_makes_room():
    handles = Handles(3000, 60)
    first, second, third = (handles.keep(letter * 500) for letter in "éàü")
    handles.use(first)
    fourth = handles.keep("x" * 1000)
    kept = [handles.use(handle) is not None for handle in (first, second, third, fourth)]
    assert kept == [True, False, True, True]


def test_a_text_over_the_budget_is_not_kept_and_evicts_nothing():
    handles = Handles(1000, 60)
    handle = handles.keep("x" * 1000)
    assert handles.keep("x" * 1001) is None
    assert handles.use(handle)


def test_a_text_expires_when_idle():
    now = 0
    handles = Handles(10_000, 60, clock=lambda: now)
    used, unused = handles.keep("<a/>"), handles.keep("<b/>")
    now = 59
    assert handles.use(used)
    now = 61
    assert (handles.use(used), handles.use(unused)) == (b"<a/>", None)
