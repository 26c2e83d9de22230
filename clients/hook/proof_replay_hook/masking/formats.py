"""Secrets that are known by their own form. Each search moves on past what it has read, so it takes linear time."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# How the keys of each provider begin. No word begins like these, so 16 more characters of any kind make a key.
_SURE_PREFIXES = """
    github_pat_ glpat- gldt- glrt- glptt- gloas- glcbt- glsa_ sk-ant- sk-proj- sk-svcacct- sk_live_ sk_test_ rk_live_
    rk_test_ whsec_ xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-1- AIza GOCSPX- ya29. pypi-AgE sb_secret_ sntrys_ sntryu_
    shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ dor_v1_ dckr_pat_ pscale_pw_ pscale_tkn_ pscale_oauth_ lin_api_ PMAK-
    ATATT3 HRKU- sq0atp- sq0csp- xkeysib- AGE-SECRET-KEY-1 ops_eyJ
""".split()  # noqa: SIM905
# Names in code begin like these too, as `npm_config_cache` does. A key has a long stretch without a break.
_DOUBTFUL_PREFIXES = """
    ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ pypi- sk- gsk_ xai- pplx- r8_ re_ sbp_ nfp_ ntn_ figd_ pul- hvs. hvb.
    dp.pt. dp.st.
""".split()  # noqa: SIM905
_REST = {
    **dict.fromkeys(_SURE_PREFIXES, r"[\w-]{16,}+(?:\.[\w-]{9,}+)*+"),
    **dict.fromkeys(_DOUBTFUL_PREFIXES, r"(?=[\w-]{0,30}?(?=[A-Za-z]{0,19}\d|[A-Za-z]{32})[A-Za-z0-9]{20})[\w-]++"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    "SG.": r"[\w-]{22}\.[\w-]{43}",
    "eyJ": r"[\w-]{8,500}+\.eyJ[\w-]{8,}+(?:\.[\w-]*+)?",
    "hooks.slack.com/": r"(?:services|workflows|triggers)/[\w/]{30,}+",
    "discord.com/api/webhooks/": r"\d{5,25}/[\w-]{30,}+",
}
_PREFIX = re.compile("|".join(map(re.escape, sorted(_REST, key=len, reverse=True))))
_PATTERNS = {prefix: re.compile(rest, re.ASCII) for prefix, rest in _REST.items()}
# A key may also follow an escaped line break, a colour code, or an escape in a URL.
_BOUNDARY = re.compile(r"(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\dm)|(?<=%[23][0-9A-D])")

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----")
_MOST_KEY_CHARACTERS = 20_000
_FULL_LINE = 40
_IN_KEY = re.compile(r"\\[rn]|-----(?:END|BEGIN)|([A-Za-z0-9+/=]++)")


def in_known_formats(text: str) -> Iterator[Span]:
    position = 0
    while prefix := _PREFIX.search(text, position):
        rest = _BOUNDARY.match(text, prefix.start()) and _PATTERNS[prefix[0]].match(text, prefix.end())
        position = rest.end() if rest else prefix.end()
        if rest:
            yield prefix.start(), position


def in_private_keys(text: str) -> Iterator[Span]:
    """Each line of a key's body, however it is quoted or numbered. Code that only mentions a header has none."""
    for header in _KEY_HEADER.finditer(text):
        follows_a_line = False
        for run in _IN_KEY.finditer(text, header.end(), header.end() + _MOST_KEY_CHARACTERS):
            if run[0].startswith("-"):
                break
            if not run[1] or run[1].strip("+").isdecimal() or len(run[1]) < 3:
                continue
            # MII is how the encoding of an RSA key begins.
            is_line = len(run[1]) >= _FULL_LINE or run[1].startswith("MII")
            if is_line or (follows_a_line and len(run[1].lstrip("+")) % 4 == 0):
                yield run.span()
            follows_a_line = is_line
