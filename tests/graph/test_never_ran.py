import pytest

from support.setups import setup_named

SETUPS = ("tsx", "tsc-es5", "vitest4-forks", "jest29-ts-jest", "jest30-babel", "mocha11-minified-bundle", "bun")
SOURCE = """
    class Cart {
      items = [1, 2];
      constructor() {}
      get size() { return this.items.length; }
      static make() { return new Cart(); }
      add = (item«: number») => this.items.push(item);
      async total() { return this.items.map((item) => item * 2); }
    }
    const curried = (a«: number») => (b«: number») => a + b;
    const tools = { wrap: (a«: number») => ({ a }), async wait() {} };
    function idle() { return 0; }
    async function all() {
      const cart = Cart.make();
      cart.add(curried(cart.size)(tools.wrap(1).a));
      await tools.wait();
      return (await cart.total()).length;
    }
"""


@pytest.mark.wide
@pytest.mark.parametrize("name", SETUPS)
def test_no_function_that_ran_is_said_never_to_have_run(project, name):
    setup = setup_named(name)
    setup.install(project)
    source = setup.source_path("cart")
    test = setup.test('test("counts", async () => { equal(await all(), 3); });', cart="all")
    project.write({source: setup.source(SOURCE, "all, idle"), setup.test_path("cart"): test}).start()
    project.test("npm", "test")
    nodes = [node for node in project.workspace.graph.export().nodes if node.file == source]
    marked = [node.role or node.label for node in nodes if node.never_ran]
    # Where functions are not counted, nothing can be said.
    assert marked == (["idle"] if any(node.observed for node in nodes) else [])
