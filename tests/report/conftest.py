import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture
def page():
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page, trouble = browser.new_page(), []
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        yield page
        assert trouble == []
        browser.close()
