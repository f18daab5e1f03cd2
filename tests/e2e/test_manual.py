"""The manual's links lead somewhere, and the README lists its every page."""

import re

from harness.environment import ROOT

PAGES = sorted((ROOT / "docs").glob("*.md"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_has_its_file_and_heading():
    broken = []
    for page in [ROOT / "README.md", *PAGES]:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / path if path else page
            if not linked.exists() or (anchor and anchor not in anchors(linked)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page_by_its_title():
    readme = (ROOT / "README.md").read_text()
    for page in PAGES:
        title = page.read_text().partition("\n")[0].removeprefix("# ")
        assert f"[{title}](docs/{page.name})" in readme
