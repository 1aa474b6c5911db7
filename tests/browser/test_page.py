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


def written(folder: Path, *args: str) -> str:
    path = folder / "page.html"
    subprocess.run([EXPLAIN, *args, "--format", "html", "-o", path], cwd=ROOT, check=True)
    return path.as_uri()


def test_buttons_keys_and_links_step_through_the_plan(page: Page, tmp_path: Path) -> None:
    address = written(tmp_path, "queries/late-refunds.sql", "--counterexamples")
    page.goto(address)
    expect(page.locator(".back")).to_be_disabled()
    page.click(".next")
    expect(page.locator(".sql mark")).to_have_text("o.id > 100")
    expect(page.locator(".plan mark")).to_have_text("o.id > 100")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".plan .changed")).to_have_text("Filter r.order_id > 100")
    assert page.url == f"{address}#step-2"

    page.reload()
    expect(page.locator(".why")).to_contain_text("only rows of refunds r with r.order_id > 100 can match")
    while page.locator(".next").is_enabled():
        page.keyboard.press("ArrowRight")
    expect(page.locator(".plan .filter")).to_have_count(0)
    expect(page.locator("tr.differs")).to_have_count(1)


def test_a_large_plan_fits_a_phone_and_keeps_the_change_in_view(page: Page, tmp_path: Path) -> None:
    joins = " ".join(f"JOIN t{n} ON t{n}.k = t{n - 1}.k" for n in range(1, 20))
    page.set_viewport_size({"width": 390, "height": 1000})
    page.goto(written(tmp_path, "-c", f"SELECT * FROM t0 {joins} WHERE t0.v = 1") + "#step-19")
    expect(page.locator(".plan .scan")).to_have_count(20)
    expect(page.locator(".plan .changed mark")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_markup_in_a_query_stays_text(page: Page, tmp_path: Path) -> None:
    literal = "</script><img src=x onerror=alert(1)><!--"
    page.goto(written(tmp_path, "-c", f"SELECT * FROM t WHERE a = '{literal}'") + "#step-1")
    expect(page.locator(".plan mark")).to_have_text(f"t.a = '{literal}'")
    expect(page.locator("img")).to_have_count(0)


def test_each_plan_of_a_lesson_steps_by_itself(page: Page, tmp_path: Path) -> None:
    page.goto(written(tmp_path, "learn", "5"))
    page.locator(".next").first.click()
    expect(page.locator(".plan").first).to_contain_text("InnerJoin")
    expect(page.locator(".back").last).to_be_disabled()
