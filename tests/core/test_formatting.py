from mtassay.core.formatting import truncate_middle


def test_a_truncated_name_never_exceeds_the_maximum_length():
    expected = ["", "…", "a…", "a…f", "ab…f", "ab…ef", "abcdef", "abcdef"]
    assert [truncate_middle("abcdef", max_length) for max_length in range(8)] == expected
