"""A verdict's advice comes from the files that it has read, whatever the live graph is busy with."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.fee_steps import FEES, FIX, GREEN
from support.fees import SOURCE
from support.rules import START, World

pytestmark = pytest.mark.unit


def test_a_verdict_knows_the_importing_tests_while_a_query_holds_the_graph():
    other = "test/other.test.js"
    with World(FEES) as world, world.parts.live.current(), ThreadPoolExecutor(1) as pool:

        def is_named():
            world.play([GREEN])
            return other in str(pool.submit(world.verdict).result(timeout=60))

        world.play([START, FIX])
        assert not is_named()
        world.write({other: f'import "../{SOURCE}";\ntest("other", () => {{}});\n'})
        assert is_named()
        (world.root / other).unlink()
        assert not is_named()
