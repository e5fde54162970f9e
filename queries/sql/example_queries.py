"""Example SQL queries. Each runs on any workspace, since none names a test set or a system."""

EXAMPLE_QUERIES = {
    "Corpus scores": """\
SELECT testset, system, bleu(bleu_stats) AS bleu, chrf(chrf_stats) AS chrf, ter(ter_stats) AS ter
FROM segment_scores
GROUP BY testset, system
ORDER BY testset, chrf DESC""",
    "chrF by domain, a column for each": """\
PIVOT (
    SELECT testset, system, coalesce(domain, 'none') AS domain, round(chrf(chrf_stats), 1) AS chrf
    FROM segment_scores
    GROUP BY ALL
) ON domain USING first(chrf)
ORDER BY testset, system""",
    "chrF by the length of the source": """\
SELECT testset, system, least(words // 20 * 20, 100) AS from_words,
    chrf(chrf_stats) AS chrf, count(*) AS segments
FROM segment_scores JOIN segments USING (testset, segment)
GROUP BY testset, system, from_words
ORDER BY testset, system, from_words""",
    "The hardest documents": """\
SELECT testset, document, domain, chrf(chrf_stats) AS chrf, count(DISTINCT segment) AS segments
FROM segment_scores
GROUP BY testset, document, domain
ORDER BY chrf, testset, document
LIMIT 20""",
    "Segments where the systems differ most": """\
SELECT testset, segment, max(chrf) - min(chrf) AS gap,
    first(system ORDER BY chrf DESC, system) AS best, first(system ORDER BY chrf, system) AS worst, source
FROM segment_scores JOIN segments USING (testset, segment)
GROUP BY testset, segment, source
ORDER BY gap DESC, testset, segment
LIMIT 20""",
    "Segments won, for each pair of systems": """\
SELECT testset, a.system, b.system AS against,
    count_if(a.chrf > b.chrf) AS wins, count_if(a.chrf = b.chrf) AS ties, count_if(a.chrf < b.chrf) AS losses
FROM segment_scores a JOIN segment_scores b USING (testset, segment)
WHERE a.system < b.system
GROUP BY ALL
ORDER BY ALL""",
    "Outputs that equal a reference": """\
SELECT testset, system, 100 * avg((ter = 0)::INT) AS per_cent
FROM segment_scores
GROUP BY ALL
ORDER BY testset, per_cent DESC, system""",
    "Search the source and read every translation": """\
SELECT testset, segment, system, source, text
FROM translations
WHERE source ILIKE '%water%'
ORDER BY testset, segment, system
LIMIT 200""",
    "The commonest substitutions": """\
SELECT testset, output_words, reference_words, sum(times) AS times, count(*) AS systems
FROM (
    SELECT testset, output_words, reference_words, system, count(*) AS times
    FROM edits
    WHERE kind = 'substitution'
    GROUP BY ALL
)
GROUP BY ALL
ORDER BY times DESC, testset, output_words, reference_words
LIMIT 50""",
    "Lost numbers, addresses and placeholders": """\
SELECT testset, system, segment, detail, source, text
FROM flags JOIN translations USING (testset, system, segment)
WHERE kind IN ('number', 'url', 'placeholder')
ORDER BY ALL
LIMIT 200""",
    "Terms that one system translates in several ways": """\
SELECT testset, term, system, occurrences, equivalents, consistency
FROM terms
WHERE domain IS NULL AND occurrences >= 3 AND equivalents > 1
ORDER BY consistency, occurrences DESC, testset, term, system
LIMIT 50""",
    "Where the glossary is not followed": """\
SELECT testset, term, prescribed, system, segment, text
FROM glossary JOIN translations USING (testset, system, segment)
WHERE NOT followed
ORDER BY ALL
LIMIT 200""",
    "The most varied vocabulary": """\
SELECT testset, system, mtld, mattr, types, tokens
FROM diversity
WHERE domain IS NULL
ORDER BY testset, mtld DESC""",
    "Human scores": """\
-- Each segment counts once, however many rated it.
SELECT testset, criterion, system, avg(score) AS mean, count(*) AS segments
FROM (
    SELECT testset, criterion, system, segment, avg(score) AS score
    FROM ratings
    WHERE segment IS NOT NULL
    GROUP BY ALL
)
GROUP BY ALL
ORDER BY testset, criterion, mean DESC""",
    "How strict each rater is": """\
SELECT testset, criterion, rater, rater_is_model, avg(score) AS mean, stddev(score) AS spread, count(*) AS n
FROM ratings
GROUP BY ALL
ORDER BY testset, criterion, mean""",
    "Marked errors by category": """\
SELECT testset, category, severity, sum(count) AS errors
FROM error_marks
WHERE count > 0
GROUP BY ALL
ORDER BY errors DESC, testset, category, severity
LIMIT 50""",
    "Raters' preferences": """\
SELECT testset, system_a, system_b, rater_is_model, count(*) FILTER (better = system_a) AS for_a,
    count(*) FILTER (better = system_b) AS for_b, count(*) FILTER (better IS NULL) AS equal
FROM preferences
GROUP BY ALL
ORDER BY ALL""",
    "An imported metric beside chrF": """\
SELECT testset, metric, system, avg(score) AS score, chrf(chrf_stats) AS chrf
FROM imported_scores JOIN segment_scores USING (testset, system, segment)
GROUP BY testset, metric, system
ORDER BY testset, metric, score DESC""",
}
