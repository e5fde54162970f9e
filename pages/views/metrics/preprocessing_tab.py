"""The Preprocessing tab of the Metrics page."""

from mtassay.core.errors import MissingDataError
from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.preprocessing import STUDY_METRICS
from mtassay.pages.components import display, url, widgets
from mtassay.pages.views.metrics.view_state import MetricsView
from mtassay.queries.meta_evaluation import preprocessing, ranking_stability
from mtassay.queries.meta_evaluation.data_points import DEFAULT_BLOCK_SIZE, AggregationLevel
from mtassay.queries.meta_evaluation.preference_accuracy import PREFERENCES_CRITERION
from mtassay.queries.meta_evaluation.preprocessing_correlation import build_setting_agreement_table
from mtassay.queries.summaries.meta_evaluation_summary import describe_best_setting

_ANALYSIS_LABELS = {"scores": "Scores", "people": "Human correlation", "order": "Order of systems"}


def render_tab(view: MetricsView) -> None:
    if not view.context.references:
        raise MissingDataError("Preprocessing changes scores against a reference. Import one.")
    with view.controls:
        analysis = widgets.select_segmented("Show", "question", _ANALYSIS_LABELS)
        help_text = "Otherwise a fixed sample is scored. All of them may take a minute."
        use_sample = not (
            preprocessing.needs_sampling(view.context) and widgets.render_toggle("All segments", "all", help=help_text)
        )
    {"scores": _render_scores, "people": _render_human_correlation, "order": _render_system_order}[analysis](
        view, use_sample
    )


def _render_scores(view: MetricsView, use_sample: bool) -> None:
    system_name = view.select_option("System", "of", {system.name: system.name for system in view.context.outputs}, 240)
    if not len(table := preprocessing.build_system_preprocessing_table(view.context, system_name, use_sample)):
        display.render_info(f"No selected segment of {system_name} has a reference.")
        return
    help_text = "Lower is better for WER. The other pages use tokenised text with its case kept."
    display.render_section_heading(table.title, help_text)
    display.render_table(table, lambda row: url.build_link("segments", show=system_name))
    correlation_table = preprocessing.build_setting_correlation_table(view.context, system_name, use_sample)
    display.render_section_heading(
        "Do the metrics move together?",
        "Pearson's r over the six settings. Above zero, both gain from the same ones.",
    )
    display.render_table(correlation_table)


def _render_human_correlation(view: MetricsView, use_sample: bool) -> None:
    level: AggregationLevel = "segment"
    block_size, statistic = DEFAULT_BLOCK_SIZE, "accuracy"
    if view.require_criterion_name() != PREFERENCES_CRITERION:
        level, block_size = view.select_level(view.require_criterion())
        statistic = view.select_statistic(level)
    table = build_setting_agreement_table(
        view.context, view.require_criterion_name(), level, statistic, block_size, use_sample
    )
    display.render_section_heading("Which setting correlates best with human judgments?", describe_best_setting(table))
    if len(table):
        caption = "Blue correlates better than the same metric on tokenised text, and orange worse."
        display.render_heat_map(table, ("setting", "metric"), table.get_column("value"), caption, table["gain"])
    display.render_table(table)


def _render_system_order(view: MetricsView, use_sample: bool) -> None:
    if len(view.context.outputs) < 2:
        display.render_info("An order needs at least two systems.")
        return
    metric = view.select_metric(sorted(STUDY_METRICS.values(), key=lambda definition: definition.name), "rescored")
    _render_rank_changes(
        "With the setting",
        ranking_stability.compare_rankings_by_setting(view.context, METRICS[metric.name], use_sample),
    )
    if reference_orders := ranking_stability.compare_rankings_by_reference(view.context, METRICS[metric.name]):
        _render_rank_changes("With the choice of reference", reference_orders)
    else:
        display.render_section_heading(
            "With the choice of reference", "This needs two references in use that share segments."
        )


def _render_rank_changes(title: str, orders: ranking_stability.RankingStability) -> None:
    display.render_section_heading(title, orders.conclusion)
    if len(rank_table := orders.rank_table):
        caption = "Each system's rank. Blue is a better place than usual, and orange a worse one."
        display.render_heat_map(
            rank_table,
            ("system", "variant"),
            rank_table.get_column("rank"),
            caption,
            rank_table["gained"],
            3,
            lambda row: url.build_link("segments", show=row["system"]),
        )
    display.render_table(orders.change_table)
