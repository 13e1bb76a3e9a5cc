"""Sentences in which a unit's symbol, or a link, is marked where it is put in."""

from collections.abc import Iterable
from typing import Any

from markupsafe import Markup, escape

from terrasift.pages.text.formats import listing


class Phrase(str):
    """Plain text to a figure, a table or the terminal, and ``html`` to a page.

    Anything made from it by the methods of a string is plain again, and is escaped as usual.
    """

    html: Markup

    def __html__(self) -> Markup:
        return self.html


def _both(text: str, html: Markup) -> Phrase:
    made = Phrase(text)
    made.html = html
    return made


def phrase(sentence: str, /, **parts: Any) -> Phrase:
    """One of terrasift's own sentences, with parts put in its braces."""
    return _both(sentence.format(**parts), escape(sentence).format(**parts))


def symbol(name: str) -> Phrase:
    """A unit's symbol, which a page sets in letters that tell l from I."""
    return _both(name, Markup('<span class="symbol">{}</span>').format(name))


def linked(words: str, address: str) -> Phrase:
    """Words that a page makes a link."""
    return _both(words, Markup('<a href="{}">{}</a>').format(address, words))


def listed(items: Iterable[str]) -> Phrase:
    """As ``listing``."""
    items = list(items)
    return _both(listing(items), Markup(listing(map(escape, items))))


def joined(sentences: Iterable[str]) -> Phrase:
    """Those that are not empty, with spaces between."""
    kept = list(filter(None, sentences))
    return _both(" ".join(kept), Markup(" ").join(kept))
