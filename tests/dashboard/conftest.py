from contextlib import ExitStack, contextmanager

import pytest

from support.browser import chromium, served


@pytest.fixture
def dashboard(tool):
    """Opens a project's dashboard. Any script error, dialog or request to another host fails the test."""
    tool("chromium")
    problems = []

    @contextmanager
    def opened(project):
        with served(project) as address, chromium() as browser:
            page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
            origin = address.partition("?")[0]
            page.on("pageerror", problems.append)
            page.on("dialog", problems.append)
            page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
            page.on("request", lambda request: request.url.startswith(origin) or problems.append(request.url))
            page.goto(address)
            yield page

    with ExitStack() as stack:
        yield lambda project: stack.enter_context(opened(project))
    assert problems == []
