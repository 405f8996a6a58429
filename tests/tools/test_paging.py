from oxml_mcp.tools.paging import page_of


def test_dense_items_fill_a_default_page_sooner():
    words, digits = ["plain words"] * 9_000, ["1 2 3 4 5 6"] * 9_000  # 3 and 12 tokens each
    assert len(page_of(words, 40_000, str)) > 2_000
    assert 12 * len(page_of(digits, 40_000, str)) < 25_000
    assert len(page_of(digits, 42_000, str)) == len(page_of(words, 42_000, str)) == 3_000


def test_the_first_item_is_always_on_the_page():
    assert page_of(["x" * 50, "y"], 10, str) == ["x" * 50]
