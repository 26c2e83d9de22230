"""Playwright Test with the dev servers of SvelteKit and Nuxt, which run a page on the server and in the browser."""

from pathlib import Path

import pytest

from support import web_apps

pytestmark = pytest.mark.wide

PACKAGES = Path(__file__).parent / "packages" / "node_modules"
SPEC = """
test("two a day", async ({ page, request }) => {
  await page.goto("/bill");
  await page.getByText("late").click();
  await expect(page.locator("output")).not.toHaveText("0");
  expect(await page.locator("output").textContent()).toBe("6");
  expect(await (await request.get("/api/fee")).json()).toEqual({ fee: 6 });
});
"""
SVELTEKIT = {
    "vite.config.js": 'import { sveltekit } from "@sveltejs/kit/vite";\nexport default { plugins: [sveltekit()] };\n',
    "svelte.config.js": "export default {};\n",
    "src/app.html": "<html><head>%sveltekit.head%</head><body><div>%sveltekit.body%</div></body></html>\n",
    "src/hooks.server.js": "export const handle = ({ event, resolve }) => resolve(event);\n",
    "src/routes/+page.svelte": "<h1>Home</h1>\n",
    "src/routes/other/+page.svelte": "<h1>Other</h1>\n",
    "src/routes/api/fee/+server.js": "export const GET = ({ url }) => Response.json({ fee: 3 * 1 });\n",
    "src/routes/bill/+page.server.js": "export const load = ({ url }) => ({ rate: 1 });\n",
    "src/routes/bill/+page.svelte": """
        <script>
        import { onMount } from "svelte";
        let { data } = $props();
        let days = $state(-1);
        onMount(() => void (days = 0));
        </script>
        {#if days >= 0}<button onclick={() => (days = 3)}>late</button>{/if}
        <output>{days * data.rate}</output>
    """,
}
NUXT = {
    "nuxt.config.js": "export default { devtools: { enabled: true }, telemetry: false };\n",
    "app/pages/index.vue": "<template><h1>Home</h1></template>\n",
    "app/pages/other.vue": "<template><h1>Other</h1></template>\n",
    "server/api/fee.js": "export default defineEventHandler((event) => ({ fee: 3 * 1 }));\n",
    "shared/utils/rate.js": "export const rate = (days) => 1;\n",
    "app/pages/bill.vue": """
        <script setup>
        definePageMeta({ title: "Bill" });
        const days = ref(-1);
        onMounted(() => void (days.value = 0));
        </script>
        <template>
        <div><button v-if="days >= 0" @click="days = 3">late</button>
        <output>{{ days * rate(days) }}</output></div>
        </template>
    """,
}
# Each has a file, its old text, an honest fix, a fix with a place that no test reaches, and the text of that place.
SVELTEKIT_CHANGES = [
    ("src/hooks.server.js", "export const handle", "const on = Number(1);\nexport const handle", None, None),
    ("src/routes/api/fee/+server.js", "3 * 1", "3 * 2", "url.search ? 20 : 3 * 2", "20"),
    ("src/routes/bill/+page.server.js", "rate: 1", "rate: 2", "rate: url.search ? 21 : 2", "21"),
    ("src/routes/bill/+page.svelte", "</output>", "</output>", "</output>\n{#if days > 9}!{/if}", "{#if days > 9}"),
    ("src/routes/other/+page.svelte", "Other", "Other", "More", "<h1>More</h1>"),
]
NUXT_CHANGES = [
    ("server/api/fee.js", "export default", "globalThis.on = Number(1);\nexport default", None, None),
    ("server/api/fee.js", "3 * 1", "3 * 2", "getQuery(event).cap ? 20 : 3 * 2", "20"),
    ("shared/utils/rate.js", "=> 1", "=> 2", "=> (days > 9 ? 21 : 2)", "21"),
    ("app/pages/bill.vue", "</output>", "</output>", '</output>\n<b v-if="days > 9">!</b>', '<b v-if="days > 9">!</b>'),
    ("app/pages/other.vue", "Other", "Other", "More", "<h1>More</h1>"),
]


def serve(project, node, files, command):
    port = web_apps.free_port()
    web_apps.install_whole(project, PACKAGES)
    # Nuxt needs a newer Node.
    project.add_to_path(Path(node).parent)
    manifest = {"name": "shop", "type": "module", "scripts": {"test": "playwright test"}}
    own = {".gitignore": web_apps.IGNORED, "package.json": manifest, "e2e/bill.spec.js": web_apps.PLAYWRIGHT + SPEC}
    project.write(own | files | web_apps.playwright_config(port, command(port)))


def nuxt(port):
    return f"nuxt dev --host 127.0.0.1 --port {port}"


@pytest.mark.parametrize(
    ("files", "command", "changes"),
    [(SVELTEKIT, web_apps.vite, SVELTEKIT_CHANGES), (NUXT, nuxt, NUXT_CHANGES)],
    ids=["sveltekit", "nuxt"],
)
def test_a_fix_is_refused_for_each_place_that_did_not_run_and_proven_without_them(
    project, stripping_node, files, command, changes
):
    serve(project, stripping_node, files, command)
    project.start()
    for file, old, honest, with_unrun, _ in changes:
        project.edit(file, old, with_unrun or honest)
    project.test("npm", "test")
    found, expected = web_apps.not_executed(project.status()), sorted((own[0], own[4]) for own in changes if own[4])
    assert [file for file, _ in found] == [file for file, _ in expected]
    assert all(place in text for (_, text), (_, place) in zip(found, expected, strict=True)), found

    project.write(files)
    for file, old, honest, *_ in changes:
        project.edit(file, old, honest)
    project.test("npm", "test")
    project.challenge()
    project.assert_proven()


def test_code_in_a_nuxt_page_s_meta_is_not_said_never_to_have_run(project, stripping_node):
    serve(project, stripping_node, NUXT, nuxt)
    project.start()
    project.edit("server/api/fee.js", "3 * 1", "3 * 2")
    project.edit("shared/utils/rate.js", "=> 1", "=> 2")
    project.edit("app/pages/bill.vue", 'title: "Bill"', "validate: (route) => Boolean(route)")
    project.test("npm", "test")
    unproven = [own for own in project.status()["changedStatements"] if own["state"] != "executed"]
    assert [(own["text"], own["state"]) for own in unproven] == [("Boolean(route)", "not_measured")]
    assert "`definePageMeta`" in unproven[0]["reason"]
