"""Test sets for the term tests."""

import json

from mtassay.jobs.runner import run_jobs
from tests.support.files import read_text_lines
from tests.support.workspaces import add_texts, get_cli_rows

SOURCES = [
    "Open the printer and remove the cartridge.",
    "The cartridge is empty.",
    "Berlin sells 20 cartridges.",
    "Shake the new cartridge in Berlin.",
    "Never open a cartridge.",
    "The control panel is in Berlin.",
    "Clean the control panel.",
    "The control panel is new.",
    "Never open the control panel in Berlin.",
    "Berlin sells control panels.",
]
HUMAN_TRANSLATION = [
    "Öffnen Sie den Drucker und entfernen Sie die Patrone.",
    "Die Patrone ist leer.",
    "Berlin verkauft 20 Patronen.",
    "Schütteln Sie die neue Patrone in Berlin.",
    "Öffnen Sie niemals eine Patrone.",
    "Das Bedienfeld ist in Berlin.",
    "Reinigen Sie das Bedienfeld.",
    "Das Bedienfeld ist neu.",
    "Öffnen Sie niemals das Bedienfeld in Berlin.",
    "Berlin verkauft Bedienfelder.",
]
# Equivalents of `cartridge`: Patrone (twice), Kartusche, untranslated, and omitted.
INCONSISTENT_OUTPUT = [
    *HUMAN_TRANSLATION[:1],
    "Die Kartusche ist leer.",
    HUMAN_TRANSLATION[2],
    "Schütteln Sie die neue cartridge in Berlin.",
    "",
    *HUMAN_TRANSLATION[5:],
]


def add_printer_manual(workspace):
    add_texts(workspace, {"varied": INCONSISTENT_OUTPUT}, {"human": HUMAN_TRANSLATION}, sources=SOURCES)
    run_jobs(workspace)


def get_term_statistics(workspace, term, system, *flags):
    (row,) = (
        r for r in get_cli_rows(workspace, "report", "t", "terms", *flags) if (r["term"], r["system"]) == (term, system)
    )
    return row["occurrences"], row["equivalents"], row["agreement"], row["consistency"]


def add_wmt25_dataset(workspace, directory, glossary, teams=None):
    """Import WMT25's outputs, named `team.mode`, and write each segment's terms to the file `glossary`."""

    def read_records(path):
        return [json.loads(line) for line in read_text_lines(path)]

    reference = read_records(directory / "references" / "track1" / "full_data.ende.jsonl")
    paths = (
        path for path in sorted(directory.glob("submissions/track1/*/*")) if not teams or path.parent.name in teams
    )
    systems = {path.stem.replace(".ende", ""): [r["de"].strip() for r in read_records(path)] for path in paths}
    add_texts(workspace, systems, {"reference": [r["de"] for r in reference]}, sources=[r["en"] for r in reference])
    entries = (
        {"segment": number, "source": source, "target": target}
        for number, record in enumerate(reference, 1)
        for source, target in record["proper"].items()
    )
    glossary.write_text("\n".join(map(json.dumps, entries)))


def read_published_rates(directory):
    scores = json.loads((directory / "metric_track1" / "track1_score_dict.json").read_text())["de"]
    return {
        f"{team}.{mode}": team_scores["proper_term_success_rate"]
        for mode, teams in scores.items()
        for team, team_scores in teams.items()
        if team_scores
    }
