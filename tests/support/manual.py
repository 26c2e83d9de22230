"""The examples in the docs, so that tests can run them."""

import re

from support.project import REPOSITORY


def examples(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```$", (REPOSITORY / "docs" / page).read_text(), re.M | re.S)
    assert found
    return found
