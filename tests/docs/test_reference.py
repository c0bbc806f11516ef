import re

import pytest

from dev.reference import ROOT, written_files

DOCS = ROOT / "docs"
PAGES = sorted(path.relative_to(DOCS).as_posix() for path in DOCS.rglob("*.md"))


def test_generated_files_are_up_to_date():
    for name, text in written_files().items():
        assert (ROOT / name).read_text(encoding="utf-8") == text, f"Run `make docs`, for {name}."


@pytest.mark.parametrize("page", ["../README.md", *PAGES])
def test_links_lead_somewhere(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = (DOCS / page).parent / path if path else DOCS / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
