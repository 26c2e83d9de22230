from playwright.sync_api import expect

from support.browser import SHOP
from support.pages import assert_accessible, box


def test_the_mental_model_and_the_routes(buggy, dashboard):
    page = dashboard(buggy.write(SHOP))
    page.get_by_role("link", name="Mental model").click()
    expect(box(page, "web")).to_contain_text("express")
    expect(page.locator(".react-flow__edge")).to_contain_text("depends-on")
    box(page, "web").dblclick()
    for label in ("server.ts", "GET /api/bill", "Bill"):
        expect(box(page, label)).to_be_visible()
    box(page, "showBill").press("Enter")
    context = page.get_by_label("Context")
    expect(context).to_contain_text("request: { days: number }")
    expect(context).to_contain_text("static, high confidence: express gives it the request")
    expect(page.locator(".react-flow__node.muted").filter(has_text="health").first).to_be_attached()
    assert_accessible(page)
    page.locator(".react-flow__pane").dblclick(position={"x": 3, "y": 3})
    expect(page.locator(".muted")).to_have_count(0)

    page.get_by_role("link", name="Evidence").click()
    expect(page.get_by_role("heading", name="No run yet")).to_be_visible()
    buggy.start()
    buggy.test()
    page.get_by_role("link", name="Mental model").click()
    page.get_by_label("Search the code").fill("label")
    page.get_by_label("Search results").get_by_role("button", name="label function").click()
    expect(context).to_contain_text("observed: 1 calls")
    dashes = "path => getComputedStyle(path).strokeDasharray"
    assert page.locator(".observed .react-flow__edge-path").first.evaluate(dashes) != "none"
    assert page.locator(".static .react-flow__edge-path").first.evaluate(dashes) == "none"

    page.get_by_role("link", name="Routes").click()
    page.get_by_label("Filter the routes").fill("bill")
    page.get_by_label("Routes", exact=True).get_by_role("button").click()
    box(page, "lateFee").click()
    expect(context).to_contain_text("showBill calls(request.days + 1) → lateFee")
    box(page, "Bill").press("Enter")
    expect(context).to_contain_text("total: number")
    page.get_by_role("button", name="Clear focus").click()
    expect(page.locator(".muted")).to_have_count(0)
    assert_accessible(page)
