"""The report as its readers meet it, in Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from chat import HAPPY, NEUTRAL, PROBLEM, ask, say, store
from chatvane.records import DAY, HOUR
from chatvane.render import html
from chatvane.store import database

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")

ATTACK = "<script>document.title = 'run'</script><img src=http://127.0.0.1:9/x>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    db = database.empty()
    failing = f"@Mallory login fails with error 4012 {'x' * 150} {ATTACK}"
    store(db, [say(f"{failing} {n}", f"alice{n}", DAY + n * HOUR, PROBLEM) for n in range(8)])
    store(
        db,
        [say(f"pier fishing {n}", f"alice{n % 30}", n * HOUR, (HAPPY, NEUTRAL)[n % 2]) for n in range(160)],
    )
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(html.render(ask(db, "report", since="7d").document), encoding="utf-8")
    return path


@pytest.fixture
def page(report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto(report.as_uri())
        yield page


def test_it_stands_alone_names_nobody_and_keeps_text_as_text(page, report):
    assert page.requested == [report.as_uri()]
    assert page.title() == "Community report"
    assert ATTACK in page.inner_text("main")
    assert "Mallory" not in page.content()
    assert "alice" not in page.content()


def test_it_can_be_explored_on_a_phone_and_printed(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for point in (page.locator(".plot .point").nth(3), page.locator(".map .point").last):
        assert not point.locator(".tip").is_visible()
        point.hover()
        assert point.locator(".tip").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    more = page.locator("details").first
    assert not more.locator("blockquote").first.is_visible()
    more.locator("summary").click()
    assert more.locator("blockquote").first.is_visible()

    page.emulate_media(media="print")
    assert not page.locator("nav").is_visible()
    assert page.pdf().startswith(b"%PDF")
