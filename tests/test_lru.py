from oxml_mcp.lru import Lru


def test_the_least_recently_used_values_make_room():
    cache = Lru(10)
    for key in "abc":
        cache.put(key, key.upper(), 3)
    cache.get("a")
    cache.put("c", "again", 3)
    cache.put("d", "D", 4)
    assert [cache.get(key) for key in "abcd"] == ["A", None, "again", "D"]


def test_the_latest_value_stays_even_past_the_budget():
    cache = Lru(10)
    cache.put("small", 1)
    assert cache.get_or_make("huge", lambda: 2, 11) == cache.get_or_make("huge", lambda: 3) == 2
    assert len(cache) == 1


def test_trimming_frees_the_oldest_but_keeps_the_latest():
    cache = Lru(10)
    for key in "abc":
        cache.put(key, key, 2)
    cache.trim(5)
    assert [cache.get(key) for key in "abc"] == [None, "b", "c"]
    cache.put("d", "d", 6)
    cache.trim(5)
    assert [cache.get(key) for key in "bcd"] == [None, None, "d"]
