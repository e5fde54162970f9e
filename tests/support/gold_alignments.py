"""Gold word alignments, and error measures for predicted links."""

from dataclasses import dataclass

from tests.support.files import read_text_lines


@dataclass(frozen=True)
class GoldAlignment:
    """Gold links, as (line, source token, target token), for the first `annotated_line_count` lines."""

    sources: list
    targets: list
    annotated_line_count: int
    sure_links: set
    possible_links: set


def parse_links(lines, separators, index_base=0):
    pairs = (
        (n, link.replace("p", "-"))
        for n, line in enumerate(lines)
        for link in line.split()
        if set(separators) & set(link)
    )
    return {(n, *(int(token) - index_base for token in link.split("-"))) for n, link in pairs}


def load_xlwa(directory):
    """Load the XL-WA dev set, followed by the training text without its links."""
    dev, train = (
        [line.split("\t") for line in read_text_lines(directory / f"{name}.tsv")] for name in ("dev", "train")
    )
    links = parse_links([row[2] for row in dev], "-")
    return GoldAlignment([row[0] for row in dev + train], [row[1] for row in dev + train], len(dev), links, links)


def load_hansards(directory):
    sides = [[side.strip() for side in line.split("|||")] for line in read_text_lines(directory / "enfr.src-tgt")]
    gold = read_text_lines(directory / "enfr.gold")
    return GoldAlignment(
        *map(list, zip(*sides, strict=True)), len(gold), parse_links(gold, "-", 1), parse_links(gold, "-p", 1)
    )


def convert_to_token_links(gold, links):
    """Convert `links` from (line, source offset, target offset) to the space-separated token indices of `gold`."""
    return {
        (n, gold.sources[n].count(" ", 0, i), gold.targets[n].count(" ", 0, j))
        for n, i, j in links
        if n < gold.annotated_line_count
    }


def compute_error_rate(gold, predicted_links):
    """Return Och and Ney's alignment error rate as a percentage."""
    return 100 - 100 * (len(predicted_links & gold.sure_links) + len(predicted_links & gold.possible_links)) / (
        len(predicted_links) + len(gold.sure_links)
    )


def compute_content_word_recall(gold, predicted_links):
    """Return the percentage of English nouns, verbs, adjectives and adverbs with a sure link that have a correct link
    in `predicted_links`.
    """
    from mtassay.measures.text.tagging import tag_sentences

    content_tokens = {
        (n, line.count(" ", 0, token.start))
        for n, line in enumerate(gold.sources[: gold.annotated_line_count])
        for sentence in tag_sentences(line, "en")
        for token in sentence
        if token.word_class in ("noun", "name", "verb", "adjective", "adverb")
    }
    expected_tokens = content_tokens & {link[:2] for link in gold.sure_links}
    return (
        100 * len(expected_tokens & {link[:2] for link in predicted_links & gold.possible_links}) / len(expected_tokens)
    )
