import json
import re

from playwright.sync_api import expect

from support import web_shop
from support.pages import assert_accessible, box
from support.waiting import eventually

SMALLEST_TEXT = """(board) => {
    const zoom = new DOMMatrix(board.querySelector(".react-flow__viewport").style.transform).a;
    const withText = [...board.querySelectorAll("*")].filter((own) => [...own.childNodes].some((n) => n.data?.trim()));
    const scale = (own) => (own.closest(".react-flow__viewport") ? zoom : 1);
    return Math.min(...withText.map((own) => parseFloat(getComputedStyle(own).fontSize) * scale(own)));
}"""
ARROWS_BEHIND_BOXES = """(board) => {
    const boxes = [...board.querySelectorAll(".box")].map((box) => box.getBoundingClientRect());
    return [...board.querySelectorAll(".react-flow__edge-path")].filter((path) => {
        for (let length = 0; length < path.getTotalLength(); length += 4) {
            const { x, y } = path.getPointAtLength(length).matrixTransform(path.getScreenCTM());
            if (boxes.some((b) => b.left + 2 < x && x < b.right - 2 && b.top + 2 < y && y < b.bottom - 2)) return true;
        }
    }).length;
}"""
BOXES_OFF_SCREEN = """(board) => {
    const { left, right, top, bottom } = board.getBoundingClientRect();
    const boxes = [...board.querySelectorAll(".box")].map((box) => box.getBoundingClientRect());
    return boxes.filter((b) => Math.max(left - b.left, b.right - right, top - b.top, b.bottom - bottom) > 1).length;
}"""
CUT_TITLES = """(board) => [...board.querySelectorAll(".box b")]
    .filter((title) => [title, title.parentNode].some((own) => own.scrollHeight > own.clientHeight))
    .map((title) => title.textContent)"""
# Top down, its seven makers would stand in a row that is wider than the screen.
BASKETS = "class Basket { constructor() {} }\n" + "".join(
    f"function makeTheBasketOfWeekday{n}() {{ return new Basket(); }}\n" for n in range(7)
)


def asked(project, *arguments):
    found = json.loads(project.cli("graph", *arguments, "--json").stdout)
    return {node["id"]: node for node in found["nodes"]}, found["edges"]


def name_of(node):
    return node["role"] if node["label"] == "(anonymous)" else node["qualifiedName"] or node["label"]


def listed(page, title):
    """The name and the place in each link of one list of the details, once its cap is opened."""
    section = page.get_by_label("Details").get_by_label(title, exact=True)
    expect(section).to_be_visible()
    for cap in section.get_by_role("button").all():
        cap.click()
    script = "links => links.map((link) => ['b', '.path'].map((part) => link.querySelector(part).textContent))"
    return sorted(section.get_by_role("link").evaluate_all(script))


def calls(nodes, edges, end):
    return sorted([name_of(nodes[edge[end]]), f"{nodes[edge['source']]['file']}:{edge['line']}"] for edge in edges)


def drawn(page, label):
    """Waits for the picture that has this box."""
    expect(page.locator(".board[aria-busy=false] .box").filter(has_text=label).first).to_be_visible()
    expect(page.locator(".react-flow__edge-path").first).to_be_attached()
    return page.locator(".board")


def search(page, text):
    page.get_by_label("Search the code").fill(text)
    page.keyboard.press("Enter")


def test_details_and_routes_say_what_the_command_line_says(project, dashboard):
    project.write(web_shop.FILES).start()
    project.test()
    page = dashboard(project)
    page.get_by_role("link", name="Mental model").click()
    search(page, "price ")
    details = page.get_by_label("Details")
    expect(details.get_by_role("heading", level=2)).to_have_text("price")

    nodes, edges = asked(project, "callers", "price")
    from_tests = [edge for edge in edges if nodes[edge["source"]]["file"].startswith("test/")]
    assert (len(edges), len(from_tests)) == (22, 18)
    assert listed(page, "Callers") == calls(nodes, [edge for edge in edges if edge not in from_tests], "source")
    assert listed(page, "Tests") == calls(nodes, from_tests, "source")
    assert listed(page, "Callees") == calls(*asked(project, "callees", "price"), "target")
    assert [name for name, _ in listed(page, "Callees")] == ["round", "round", "round", "unused"]
    (seen,) = next(iter(nodes.values()))["observed"]
    assert seen["callsByFile"] == [3, 9, 6]
    ran = [f"{file}{count} calls" for file, count in zip(seen["testFiles"], seen["callsByFile"], strict=True)]
    expect(details.get_by_label("Ran under").get_by_role("link")).to_have_text(ran)
    expect(box(page, "unused")).to_contain_text("never ran")
    expect(box(page, "round")).not_to_contain_text("never ran")
    expect(box(page, "price")).to_contain_text("callback of .map")
    expect(page.locator(".box.kind-test")).to_have_count(0)
    assert_accessible(page)
    box(page, "18 calling tests").click()
    expect(page.locator(".box.kind-test")).to_have_count(18)
    expect(box(page, "price")).to_be_in_viewport()

    page.get_by_role("link", name="Routes").click()
    routes = [node["label"] for node in asked(project, "routes")[0].values() if node["kind"] == "route"]
    expect(page.locator(".route-list .route-label")).to_have_text(routes)
    expect(page.locator(".tally")).to_have_text(project.cli("graph", "routes").stdout.splitlines()[-1])
    expect(page.locator(".tally")).to_have_text("2 endpoints, 2 mounts")
    drawn(page, "auth.required")
    names = sorted(map(name_of, asked(project, "routes", "POST /api/orders")[0].values()))
    assert sorted(page.locator(".box b, .box .part > :first-child").all_text_contents()) == names
    assert {"auth.required", "handler of POST /api/orders", "Order"} < set(names)
    box(page, "Order").click()
    expect(details).to_contain_text("id: Int")
    assert_accessible(page)

    page.get_by_label("Filter the routes").fill("get check ")
    page.keyboard.press("Enter")
    expect(page.locator(".canvas-foot")).to_contain_text("The 24 nearest of 33 nodes")
    page.locator(".canvas-foot").get_by_role("button").click()
    expect(page.locator(".box")).to_have_count(len(asked(project, "routes", "GET /api/check")[0]))
    box(page, "check").click()
    project.edit("web/server.ts", '"/check"', '"/checks"')
    expect(details).to_contain_text("GET /api/checks has taken the place of GET /api/check.")
    page.keyboard.press("Escape")
    expect(details).to_contain_text("This has taken the place of GET /api/check.")
    expect(page.locator(".trail")).to_have_text("GET /api/checks")


def test_every_picture_opens_readable_and_says_what_is_off_screen(project, dashboard):
    def assert_readable(label):
        board = drawn(page, label)
        assert board.evaluate(SMALLEST_TEXT) >= 11
        assert board.evaluate(ARROWS_BEHIND_BOXES) == 0
        assert board.evaluate(CUT_TITLES) == []
        said = sum(int(re.findall(r"\d+", text)[0]) for text in page.locator(".off-screen").all_text_contents())
        assert said == board.evaluate(BOXES_OFF_SCREEN)
        return said

    page = dashboard(project.write({**web_shop.FILES, "src/baskets.js": BASKETS}))
    for width, height in ((1440, 900), (1024, 768)):
        page.set_viewport_size({"width": width, "height": height})
        page.get_by_role("link", name="Mental model").click()
        assert assert_readable("express") == 0
        box(page, "shop").dblclick()
        assert_readable("steps.js")
        box(page, "steps.js").dblclick()
        assert assert_readable("step0") > 0
        expect(box(page, "check")).to_be_in_viewport(ratio=0.9999)
        search(page, "price")
        assert_readable("cheaper")
        search(page, "baskets.js")
        assert assert_readable("Weekday0") == 0
        search(page, "Basket")
        expect(page.locator(".box .part")).to_have_text("new Basket")
        expect(page.locator(".react-flow__edge-path")).to_have_count(7)
        page.get_by_role("link", name="Routes").click()
        assert_readable("auth.required")
        page.get_by_role("link", name="GET /api/check").click()
        assert assert_readable("step0") > 0
    page.get_by_role("button", name="Fit").click()
    expect(page.locator(".off-screen")).to_have_count(0)
    assert page.locator(".board").evaluate(SMALLEST_TEXT) < 11


def test_the_view_outlasts_edits_renames_and_reloads_and_needs_no_pointer(project, dashboard):
    def place_of(label):
        return {side: round(length) for side, length in box(page, label).bounding_box().items()}

    page = dashboard(project.write(web_shop.FILES))
    page.get_by_role("link", name="Mental model").click()
    drawn(page, "express")
    details, results = page.get_by_label("Details"), page.get_by_label("Search results")
    page.keyboard.press("/")
    page.keyboard.type("round ")
    expect(results.get_by_role("link")).to_have_count(1)
    project.append("src/cart.js", "function roundUp() {}")
    expect(results.get_by_role("link")).to_have_text([re.compile("round "), re.compile("roundUp")])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    drawn(page, "round")
    page.keyboard.press("Escape")
    expect(results).to_have_count(0)

    box(page, "price").get_by_role("button").press("Enter")
    expect(details.get_by_role("heading", level=2)).to_have_text("price")
    before = place_of("price")
    page.keyboard.press("Enter")
    drawn(page, "cheaper")
    eventually(lambda: place_of("price")["x"] == before["x"])
    for key in ("ArrowLeft", "-"):
        before = place_of("price")
        page.keyboard.press(key)
        eventually(lambda: place_of("price") != before)  # noqa: B023
    before = place_of("price")
    project.append("src/cart.js", "exports.dearer = (a) => price(a);")
    drawn(page, "dearer")
    eventually(lambda: place_of("price") == before)
    page.reload()
    drawn(page, "dearer")
    assert place_of("price") == before

    expect(details.get_by_role("heading", level=2)).to_have_text("price")
    project.edit(web_shop.PRICES, "function price(", "function cost(")
    expect(details).to_contain_text("This has taken the place of price.")
    expect(box(page, "cost").get_by_role("button", pressed=True)).to_be_visible()
    assert place_of("cost")["width"] == before["width"]
    project.edit(web_shop.PRICES, "function round(", "function whole(")
    expect(details).to_contain_text("whole has taken the place of round.")
    drawn(page, "whole")
    before = place_of("whole")
    page.reload()
    drawn(page, "whole")
    assert place_of("whole") == before
    # The next function moves up to its line, and must not be taken for it.
    project.edit(web_shop.PRICES, "function whole(amount) { return Math.round(amount); }\n", "")
    expect(page.locator(".board")).to_contain_text("whole is no longer in src/prices.js")
    page.get_by_role("link", name="Mental model").focus()
    page.keyboard.press("Escape")
    expect(details).to_contain_text("whole is no longer in src/prices.js")
    page.get_by_role("link", name="Overview").click()
    drawn(page, "express")
