"""Steps through the HTML page in Chromium. Any console error or network request fails a test."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
EXPLAIN = os.environ.get("EXPLAIN", ROOT / "target/debug/explain")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM", shutil.which("chromium")), args=QUIET
        )


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    page = browser.new_page()
    faults: list[str] = []
    page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda request: None if request.url.startswith("file:") else faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def written(folder: Path, *args: str, status: int = 0) -> str:
    path = folder / "page.html"
    done = subprocess.run([EXPLAIN, *args, "--format", "html", "-o", path], cwd=ROOT, check=False)
    assert done.returncode == status
    return path.as_uri()


TWO_READS = """WITH recent AS (SELECT id, shop, total FROM orders WHERE day > 7)
SELECT a.id, b.id FROM recent a JOIN recent b ON a.shop = b.shop
WHERE a.total > 100 AND b.total > 100"""

# The labels from the top of the plan down to an element, and the one just below it.
SURROUNDINGS = """(element) => {
  let labels = element.closest("li").querySelector(":scope > ul .node")?.textContent ?? "";
  for (let item = element.closest("li"); item; item = item.parentElement.closest("li")) {
    labels += item.firstChild.textContent;
  }
  return labels;
}"""


def copies_holding(page: Page, selector: str) -> list[str]:
    """For each element, the read of the CTE that it is in or just above, or `top`."""
    found = []
    for element in page.locator(f".plan {selector}").all():
        labels = element.evaluate(SURROUNDINGS)
        found.append(next((alias for alias in "ab" if f"[CTE recent {alias}]" in labels), "top"))
    return found


def test_buttons_keys_and_links_step_through_the_plan(page: Page, tmp_path: Path) -> None:
    address = written(tmp_path, "queries/late-refunds.sql", "--counterexamples")
    page.goto(address)
    expect(page.locator(".back")).to_be_disabled()
    page.click(".next")
    expect(page.locator(".panes .sql mark")).to_have_text("o.id > 100")
    expect(page.locator(".plan del")).to_have_text("o.id > 100")
    expect(page.locator(".plan ins")).to_have_text("id > 100")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".plan ins")).to_have_text("order_id > 100")
    expect(page.locator(".plan del, .plan .changed")).to_have_count(0)
    assert page.url == f"{address}#step-2"

    page.reload()
    expect(page.locator(".why")).to_contain_text("only rows of refunds r with r.order_id > 100 can match")
    while page.locator(".next").is_enabled():
        page.keyboard.press("ArrowRight")
    expect(page.locator(".plan .filter")).to_have_count(0)
    expect(page.locator("tr.differs").first).to_contain_text("NULL")


def test_each_step_marks_the_copy_of_a_cte_that_it_changes(page: Page, tmp_path: Path) -> None:
    page.goto(written(tmp_path, "-c", TWO_READS))
    marked = []
    for title in page.locator("select option").all_inner_texts()[1:-1]:
        page.click(".next")
        marked.append((title.split(": ")[1], *(copies_holding(page, mark) for mark in ("del", "ins", ".changed"))))
    assert marked == [
        ("filter-below-inner-join", ["top", "top"], ["a", "b"], []),
        ("filter-below-project", ["a"], ["a"], []),
        ("filter-below-project", ["b"], ["b"], []),
        ("prune-columns", [], [], ["a", "a", "b", "b"]),
        ("filter-into-scan", ["a", "a"], ["a", "a"], []),
        ("filter-into-scan", ["b", "b"], ["b", "b"], []),
    ]


def test_every_step_of_every_rule_marks_something(page: Page, tmp_path: Path) -> None:
    page.goto(written(tmp_path, "queries/rules", "--isolated"))
    unmarked = page.evaluate("""steppers.flatMap((stepper) => stepper.data.frames.filter((frame, at) => {
      stepper.show(at);
      return frame.path && !stepper.root.querySelector(".plan ins, .plan del, .plan .changed, .removed");
    }).map((frame) => frame.title))""")
    assert page.locator(".stepper").count() > 50
    assert unmarked == []


def test_back_and_forward_follow_the_steps(page: Page, tmp_path: Path) -> None:
    page.goto(written(tmp_path, "-c", TWO_READS, "-c", TWO_READS))
    first, second = page.locator("select").all()
    for stepper in (0, 0, 1):
        page.locator(".next").nth(stepper).click()
    for move, steps in [(page.go_back, "20"), (page.go_back, "10"), (page.go_back, "00"), (page.go_forward, "10")]:
        move()
        expect(first).to_have_value(steps[0])
        expect(second).to_have_value(steps[1])


def test_the_keys_act_on_the_query_last_used(page: Page, tmp_path: Path) -> None:
    page.set_viewport_size({"width": 1200, "height": 2000})
    page.goto(written(tmp_path, "-c", TWO_READS, "-c", "SELECT a FROM t WHERE b = 1"))
    first, second = page.locator("select").all()
    page.locator(".why").last.click()
    page.keyboard.press("ArrowRight")
    expect(second).to_have_value("1")
    expect(first).to_have_value("0")
    page.locator(".why").first.click()
    page.keyboard.press("ArrowRight")
    expect(first).to_have_value("1")
    expect(second).to_have_value("1")


def test_link_copies_the_address_of_the_step(page: Page, tmp_path: Path) -> None:
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    address = written(tmp_path, "queries/late-refunds.sql")
    page.goto(address)
    page.click(".next")
    page.click(".link")
    expect(page.locator(".link")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"{address}#step-1"


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("chooser", ["tr[data-selects]", "div[data-selects]"])
def test_a_row_or_a_note_shows_its_condition_and_blocker(page: Page, tmp_path: Path, width: int, chooser: str) -> None:
    columns = "".join(f"\n  c{n}," for n in range(80))
    sql = f"WITH few AS (SELECT * FROM t LIMIT 5)\nSELECT {columns} k FROM few\nWHERE v = 1"
    page.set_viewport_size({"width": width, "height": 720})
    page.goto(written(tmp_path, "-c", sql))
    page.locator(chooser).click()
    shown = {
        ".panes .sql mark.blocker": "LIMIT 5",
        ".panes .sql mark:not(.blocker)": "v = 1",
        ".plan .blocker": "Limit 5",
        ".plan mark": "v = 1",
    }
    for selector, text in shown.items():
        expect(page.locator(selector)).to_have_text(text)
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.95)
    expect(page.locator(chooser)).to_be_in_viewport()
    panes, chosen = page.locator(".stepper").bounding_box(), page.locator(chooser).bounding_box()
    assert panes and chosen and chosen["y"] >= panes["y"] + panes["height"]
    page.keyboard.press("Escape")
    expect(page.locator(".plan .blocker")).to_have_count(0)


def test_a_short_label_opens(page: Page, tmp_path: Path) -> None:
    columns = ", ".join(f"column_{n}" for n in range(20))
    page.goto(written(tmp_path, "-c", f"SELECT {columns} FROM t"))
    expect(page.locator(".columns .detail")).to_have_text("20 columns")
    page.click(".columns .more")
    expect(page.locator(".columns .detail")).to_have_text(columns)


@pytest.mark.parametrize(
    "args", [["queries", "--isolated", "--counterexamples", "--output-dialect", "postgres"], ["rules"], ["learn", "4"]]
)
def test_nothing_overflows_a_phone(page: Page, tmp_path: Path, args: list[str]) -> None:
    page.set_viewport_size({"width": 360, "height": 740})
    if args[0] == "queries":
        args = [*map(str, sorted((ROOT / "queries").glob("*.sql"))), *args[1:]]
    page.goto(written(tmp_path, *args))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    too_wide = "(all) => all.filter((code) => code.scrollWidth > code.clientWidth).map((code) => code.textContent)"
    assert page.locator("pre, .sql").evaluate_all(too_wide) == []


def test_a_large_plan_keeps_the_change_in_view_and_prints_whole(page: Page, tmp_path: Path) -> None:
    joins = " ".join(f"JOIN t{n} ON t{n}.k = t{n - 1}.k" for n in range(1, 20))
    page.set_viewport_size({"width": 360, "height": 1000})
    page.goto(written(tmp_path, "-c", f"SELECT * FROM t0 {joins} WHERE t0.v = 1") + "#step-19")
    expect(page.locator(".plan .scan")).to_have_count(20)
    expect(page.locator(".plan ins")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.set_viewport_size({"width": 720, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    is_whole = "(plan) => plan.scrollHeight <= plan.clientHeight && plan.scrollWidth <= plan.clientWidth"
    assert [plan.evaluate(is_whole) for plan in page.locator(".plan").all()] == [True] * 3


def test_three_hundred_left_joins_can_be_stepped_through(page: Page, tmp_path: Path) -> None:
    joins = " ".join(f"LEFT JOIN t{n} ON t{n}.parent = t{n - 1}.id" for n in range(1, 301))
    page.goto(written(tmp_path, "-c", f"SELECT t0.id FROM t0 {joins} WHERE t0.v > 1 AND t300.v = 2") + "#step-400")
    assert (tmp_path / "page.html").stat().st_size < 3_000_000
    expect(page.locator(".plan .scan")).to_have_count(301)
    expect(page.locator(".plan ins, .plan .changed").first).to_be_in_viewport()


def test_contents_lead_to_each_query_and_to_one_that_failed(page: Page, tmp_path: Path) -> None:
    page.goto(written(tmp_path, "-c", TWO_READS, "-c", "SELECT a FROM t WHERE", "-c", TWO_READS, status=2))
    page.locator(".contents a", has_text="failed").click()
    expect(page.locator("h1:target + pre")).to_contain_text("syntax error")
    expect(page.locator("h1:target")).to_be_in_viewport()

    page.goto(written(tmp_path, "rules"))
    page.locator("td a", has_text="narrow-outer-join").click()
    expect(page.locator("h1:target")).to_have_text("narrow-outer-join")


def test_step_summary_and_dialect_take_effect(page: Page, tmp_path: Path) -> None:
    page.goto(written(tmp_path, "queries/late-refunds.sql", "--step", "1", "--output-dialect", "postgres"))
    expect(page.locator("option:checked")).to_have_text("Step 1: filter-below-left-join")
    expect(page.locator("option").last).to_contain_text("stopped")
    expect(page.locator(".generated")).to_contain_text("LEFT JOIN refunds")
    page.goto(written(tmp_path, "queries/late-refunds.sql", "--summary"))
    expect(page.locator("option")).to_have_text(["Before", "After"])
    expect(page.locator("option:checked")).to_have_text("After")


def test_markup_in_a_query_stays_text(page: Page, tmp_path: Path) -> None:
    literal = "</script><img src=x onerror=alert(1)><!--"
    page.goto(written(tmp_path, "-c", f"SELECT * FROM t WHERE a = '{literal}'") + "#step-1")
    expect(page.locator(".plan ins")).to_have_text(f"a = '{literal}'")
    expect(page.locator("img")).to_have_count(0)


def test_each_plan_of_a_lesson_steps_by_itself(page: Page, tmp_path: Path) -> None:
    page.goto(written(tmp_path, "learn", "5"))
    page.locator(".next").first.click()
    expect(page.locator(".plan").first).to_contain_text("InnerJoin")
    expect(page.locator("select").nth(1)).to_have_value("1")
    expect(page.locator("option:checked").nth(1)).to_have_text("After")
