import shutil

import pytest


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if program is None:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def visit(browser, run, tmp_path):
    """Open the page of a result or a command. It must log nothing and fetch nothing."""
    troubles, pages = [], []

    def visit(*source, **settings):
        path = tmp_path / f"{len(pages)}.html"
        if isinstance(source[0], str):
            assert run(*source, "--draw", path).exit_code == (source[0] == "verify")
        else:
            source[0].draw(path)
        pages.append(page := browser.new_page(reduced_motion="reduce", **settings))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("dialog", troubles.append)
        page.on("request", lambda r: r.url == path.as_uri() or troubles.append(r.url))
        page.goto(path.as_uri())
        if page.locator("#tape").count() and settings.get("java_script_enabled", True):
            page.wait_for_selector("[data-p]")
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert not troubles
