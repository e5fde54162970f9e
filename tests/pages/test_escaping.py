"""Browser test that markup in names and segments is escaped on every tab of every page."""

from mtassay.jobs.runner import run_jobs
from mtassay.server.page_names import PAGE_NAMES
from tests.support.browser import serve_workspace
from tests.support.workspaces import add_texts, run_cli

MARKUP = "<script>ran=1</script> <i>zz</i> **zz** $zz$ :red[zz] ![zz](zz.png)"
# Returns the DOM elements that exist only if part of MARKUP was rendered.
FIND_RENDERED_MARKUP_JS = """() => [
    ...document.querySelectorAll('img[src*=zz], .katex'),
    ...[...document.querySelectorAll('i, strong, .stMarkdownColoredText')].filter(e => e.textContent == 'zz'),
].map(e => e.parentElement.outerHTML.slice(0, 300)).concat(window.ran ? ['a script ran'] : [])"""


def append_markup(prefix):
    return f"{prefix} {MARKUP}"


def test_no_page_renders_user_text_as_markup(workspace, create_session, tmp_path):
    def build_lines(*words):
        return [f"Der Motor {words[n % len(words)]} {MARKUP} {'sehr ' * n}gut." for n in range(8)]

    systems = {
        append_markup("a"): build_lines("läuft", "steht"),
        append_markup("b"): build_lines("geht"),
        append_markup("c"): build_lines("läuft nicht"),
    }
    add_texts(
        workspace,
        systems,
        {append_markup("ref"): build_lines("läuft")},
        append_markup("set"),
        sources=[f"The engine runs {MARKUP} {'very ' * n}well." for n in range(8)],
        documents=[append_markup(f"doc{n // 2}") for n in range(8)],
        domains=[append_markup(f"domain{n // 4}") for n in range(8)],
    )
    scores = [
        f"{n + 1}\t{system}\t{append_markup(rater)}\t{(n + index * len(rater)) % 5 + 1}"
        for n in range(8)
        for index, system in enumerate(systems)
        for rater in ("r", "rr")
    ]
    (table := tmp_path / "scores.tsv").write_text("\n".join(["segment\tsystem\trater\tscore", *scores]), "utf-8")
    run_cli(workspace, "import-scores", append_markup("set"), table, "--criterion", "fluency", "--scale", "1-5")
    campaign_flags = ("--kind=preference", f"--rater={append_markup('r')}", f"--instructions={MARKUP}")
    run_cli(workspace, "campaign", "new", append_markup("set"), append_markup("campaign"), *campaign_flags)
    run_jobs(workspace)

    with serve_workspace(workspace) as base_url:
        session, elements_by_view = create_session(base_url), {}
        for page in PAGE_NAMES:
            tabs = session.open(page).main.locator(".st-key-url-tab button")
            for index, tab in enumerate(tabs.all_inner_texts() or [""]):
                if index:
                    tabs.nth(index).click()
                elements_by_view[page, tab] = session.wait_until_idle().page.evaluate(FIND_RENDERED_MARKUP_JS)
        assert {view: elements for view, elements in elements_by_view.items() if elements} == {}
        assert systems[append_markup("a")][0] in session.open("segments", marks="none").main.inner_text()
        assert f"'{append_markup('gone')}'" in session.open(testset=append_markup("gone")).main.inner_text()
