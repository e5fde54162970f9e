"""The tabs of the Terms page that compare many terms."""

from dataclasses import dataclass, replace
from operator import itemgetter

from streamlit.delta_generator import DeltaGenerator

from mtassay.charts.box_plot import build_box_chart
from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.core.errors import MissingDataError
from mtassay.db.repositories.catalog import System
from mtassay.pages.components import display, url, widgets
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import Row, Table
from mtassay.queries.summaries import terms_summary
from mtassay.queries.terms import term_aggregates
from mtassay.queries.terms.term_aggregates import SPREAD, TERM_TYPE_LABELS
from mtassay.queries.terms.term_selection import TermOptions
from mtassay.queries.terms.term_statistics import (
    AGREEMENT,
    CONSISTENCY,
    EQUIVALENTS,
    build_reference_comparison_table,
    build_term_list_table,
)

_TERMS_PER_PAGE = 40


@dataclass(frozen=True)
class TermsView:
    context: QueryContext
    term_options: TermOptions
    reference: System | None
    summary_container: DeltaGenerator

    @property
    def term_table(self) -> Table:
        return build_reference_comparison_table(self.context, self.term_options, self.reference)

    def render_summary(self, *sentences: str) -> None:
        with self.summary_container:
            display.render_summary(*sentences)

    def create_link_builder(self) -> display.RowLinkBuilder:
        """Return a builder of links to a row's term or, if it has none, to the least consistent term of its system."""
        term_table = self.term_table

        def build_link(row: Row) -> url.Link:
            term = row.get("term")
            if not term and row.get("domain", UNLABELED_GROUP) == UNLABELED_GROUP:
                system_rows = term_table.filter_rows(system=row.get("system")).to_rows()
                term = min(system_rows, key=itemgetter("consistency"))["term"] if system_rows else None
            return _build_term_link({**row, "term": term})

        return build_link


def _build_term_link(row: Row) -> url.Link:
    domain_parameters = {"domain": row["domain"]} if row.get("domain", UNLABELED_GROUP) != UNLABELED_GROUP else {}
    return url.build_link(
        "terms", tab="term", term=row["term"], of=row.get("system"), equivalent=None, **domain_parameters
    )


def render_equivalents_tab(view: TermsView) -> None:
    table, build_link = view.term_table, view.create_link_builder()
    term_names = list(dict.fromkeys(table["term"]))
    note = f"Orange is more than in {view.reference.name}, and blue fewer. " if view.reference else "Orange is many. "
    display.render_section_heading("Number of equivalents", "Click a cell to see them.")
    page_terms = set(term_names[widgets.render_pagination(len(term_names), _TERMS_PER_PAGE)])
    page_table = table.select_rows(row for row, term in enumerate(table["term"]) if term in page_terms)
    shades = [-(row["more"] or 0) if view.reference else 1 - row["equivalents"] for row in page_table.to_rows()]
    chart_table = replace(page_table, title="Number of equivalents")
    display.render_heat_map(
        chart_table, ("term", "system"), EQUIVALENTS, note.strip(), shades, build_row_link=build_link
    )
    note = "Human translation is freer and aligns less well, which adds to its equivalents and its misses."
    display.render_section_heading("By system", note if view.reference else "")
    display.render_table(
        term_aggregates.build_term_summary_table(view.context, view.term_options, view.reference),
        build_link,
        "Terms",
    )
    if len(view.context.selected_systems) > 1:
        spreads = term_aggregates.build_equivalent_spread_table(page_table)
        display.render_section_heading(spreads.title, "At the top are the terms on which the translations differ most.")
        display.render_chart(build_dot_chart(spreads, SPREAD, label="term"), spreads.title, build_link, spreads)
    display.render_section_heading("Each term in each translation")
    display.render_table(table, build_link, "Equivalents", with_notes=False)


def render_agreement_tab(view: TermsView) -> None:
    build_link = view.create_link_builder()
    means = term_aggregates.build_term_mean_table(view.term_table, AGREEMENT)
    if not len(means):
        raise MissingDataError("Agreement sets a system's equivalents against a reference's, so it needs both.")
    view.render_summary(*terms_summary.summarize_term_agreement(means))
    display.render_notes(
        ["A box holds the middle half of the terms, and its line all. The bar is the median, and × the mean."]
    )
    for term_type, label in TERM_TYPE_LABELS.items():
        if len(
            type_means := term_aggregates.build_term_mean_table(view.term_table.filter_rows(kind=term_type), AGREEMENT)
        ):
            display.render_section_heading(label)
            chart = build_box_chart(type_means, AGREEMENT, Palette(view.context.systems))
            display.render_chart(chart, f"Agreement on {label.lower()}", build_link, type_means)
    if len(table := term_aggregates.build_domain_agreement_table(view.context, view.term_options)):
        has_domains = set(table["domain"]) != {UNLABELED_GROUP}
        display.render_section_heading("Mean agreement", "Each domain has its own terms here." if has_domains else "")
        if has_domains:
            display.render_heat_map(table, ("system", "heading"), AGREEMENT, AGREEMENT.help, None, 1.5, build_link)
        display.render_table(table if has_domains else table.drop_columns("domain"), build_link, "Terms")


def render_consistency_tab(view: TermsView) -> None:
    build_link = view.create_link_builder()
    means = term_aggregates.build_term_mean_table(view.term_table, CONSISTENCY)
    view.render_summary(*terms_summary.summarize_term_consistency(means))
    display.render_chart(
        build_dot_chart(means, CONSISTENCY, Palette(view.context.systems)), means.title, build_link, means
    )
    display.render_notes(["Lines are 95% confidence intervals. Wide overlap suggests no significant difference."])
    if len(table := term_aggregates.build_variable_term_table(view.term_table)):
        description = "For each system, the terms that it renders in the most ways"
        if view.reference:
            description += ", counting from the human translation's number."
        display.render_section_heading(table.title, description)
        display.render_table(
            table if view.reference else table.drop_columns("more", "agreement"), build_link, "Equivalents"
        )


def render_term_list_tab(view: TermsView) -> None:
    table = build_term_list_table(view.context, view.term_options)
    domains = set(table["domain"]) - {UNLABELED_GROUP}
    view.render_summary(terms_summary.summarize_term_list(table))
    if len(table):
        display.render_table(
            table if domains else replace(table.drop_columns("domain"), title="Terms"),
            _build_term_link,
            "Equivalents",
        )
