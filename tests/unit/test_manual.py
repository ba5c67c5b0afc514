"""Check the links in the README and the manual."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read_anchors(page):
    """Return the anchors that the section titles of the Markdown file `page` define."""
    section_titles = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in section_titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_targets_an_existing_file_and_anchor(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file()
        assert not anchor or anchor in read_anchors(target)


def test_the_readme_lists_every_page():
    listed_pages = re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text("utf-8"))
    assert sorted(listed_pages) == [page.name for page in PAGES[1:]]
