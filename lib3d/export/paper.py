"""Chapters printed to PDF by a browser, singly or as a book."""

import contextlib
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup
from playwright.sync_api import Browser, Error, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject, TextStringObject

from lib3d.export.browser import launch_browser
from lib3d.export.chapter import Chapter
from lib3d.export.editions import Edition
from lib3d.export.links import Redirect, is_remote, split_address
from lib3d.export.notebooks import LessonError
from lib3d.export.pages import render
from lib3d.export.stamps import PDF_STAMP

TEXT_WIDTH = 642  # pixels in the 170 mm that paper.css leaves between the margins
# The browser would make a relative link absolute, so it goes through under a scheme of our own.
BESIDE = "beside:"
FIT_TO_PAGE = files("lib3d.export").joinpath("templates/paper.js").read_text("utf-8")


@contextlib.contextmanager
def open_printer() -> Iterator[Browser]:
    """A browser to print with."""
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


def lesson_pdf(browser: Browser, chapter: Chapter, redirect: Redirect, edition: Edition) -> bytes:
    """One lesson, with links to the files beside it."""

    def mark(address: str) -> str | None:
        found = redirect(address)
        return BESIDE + found if found and not is_remote(found) and found[0] != "#" else found

    html = render("paper", title=chapter.title, chapters=[chapter.relinked(mark)])
    return _finished(_print(browser, html), [chapter], edition)


def book_pdf(browser: Browser, title: str, chapters: list[Chapter], edition: Edition) -> bytes:
    """Every lesson in one book, with a cover and a table of contents."""
    bound = [_bound(number, chapters) for number in range(len(chapters))]
    # The first printing finds each heading's page, and the second puts those in the contents.
    draft = PdfReader(_print(browser, render("paper", title=title, chapters=bound, is_book=True)))
    pages = {
        name.lstrip("/"): (draft.get_destination_page_number(destination) or 0) + 1
        for name, destination in draft.named_destinations.items()
    }
    html = render("paper", title=title, chapters=bound, is_book=True, pages=pages)
    return _finished(_print(browser, html), chapters, edition)


def _bound(number: int, chapters: list[Chapter]) -> Chapter:
    """A chapter with ids that no other has, and links that stay inside the book."""
    numbers = {chapter.source.resolve(): n for n, chapter in enumerate(chapters)}

    def label(chapter: int, anchor: str) -> str:
        anchors = [block.anchor for block in chapters[chapter].blocks]
        is_known = anchor and anchor in anchors
        return f"chapter-{chapter}" + (f"-{anchors.index(anchor)}" if is_known else "")

    def follow(address: str) -> str | None:
        if is_remote(address):
            return address
        path, anchor = split_address(address, chapters[number].source)
        return f"#{quote(label(numbers[path], anchor))}" if path in numbers else None

    chapter = chapters[number].relinked(follow)
    for place, block in enumerate(chapter.blocks):
        if block.anchor:
            soup = BeautifulSoup(block.html, "html.parser")
            soup.select("[id]")[0]["id"] = anchor = label(number, block.anchor)
            chapter.blocks[place] = replace(block, html=str(soup), anchor=anchor)
    return chapter


def _print(browser: Browser, html: str) -> io.BytesIO:
    try:
        with browser.new_page(viewport={"width": TEXT_WIDTH, "height": 1000}, offline=True) as page:
            page.emulate_media(media="print")
            page.set_content(html, timeout=0)
            page.evaluate(FIT_TO_PAGE)
            return io.BytesIO(
                page.pdf(
                    prefer_css_page_size=True, print_background=True, outline=True, tagged=True
                )
            )
    except Error as error:
        raise LessonError(f"the browser could not print it: {error.message}") from None


def _finished(printed: io.BytesIO, chapters: list[Chapter], edition: Edition) -> bytes:
    """The PDF with its edition, its bookmarks spelt out, and its links made relative again."""
    document, file = PdfWriter(printed, incremental=True), io.BytesIO()
    document.add_metadata({PDF_STAMP: edition.value})
    # The browser drops a heading's formulas, and the space wherever it starts a new line.
    headings = {
        _letters(BeautifulSoup(block.html, "html.parser").get_text()): block.text
        for chapter in chapters
        for block in chapter.blocks
        if block.level
    }
    for bookmark in _bookmarks(document.root_object.get("/Outlines")):
        if heading := headings.get(_letters(bookmark["/Title"])):
            bookmark[NameObject("/Title")] = TextStringObject(heading)
    for page in document.pages:
        for annotation in page.get("/Annots", []):
            action = annotation.get_object().get("/A", {})
            if action.get("/URI", "").startswith(BESIDE):
                action[NameObject("/URI")] = TextStringObject(action["/URI"].removeprefix(BESIDE))
    document.write(file)
    return file.getvalue()


def _bookmarks(parent: Any) -> Iterator[Any]:
    link = parent.get_object().get("/First") if parent else None
    while link:
        yield link.get_object()
        yield from _bookmarks(link)
        link = link.get_object().get("/Next")


def _letters(text: str) -> str:
    return re.sub(r"[\s·]", "", text)
