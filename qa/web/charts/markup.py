"""The parts that a chart has hundreds of. In a template they took a third of the overview."""

from collections.abc import Iterable
from html import escape

from django.utils.safestring import SafeString

from qa.web.charts.data import Point


def mark(element: str, tip: str, url: str, attributes: dict[str, str]) -> SafeString:
    """A shape with its tooltip and link. Keyboards reach the same link in the table."""
    link = f' href="{escape(url)}" tabindex="-1"' if url else ""
    spelt = " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())
    return SafeString(f"<a{link}><title>{escape(tip)}</title><{element} {spelt}/></a>")


def spark(x: float, y: float, height: float, *, is_zero: bool) -> SafeString:
    zero = ' class="zero"' if is_zero else ""
    return SafeString(f'<rect{zero} x="{x:g}" y="{y:g}" width="0.76" height="{height:g}"/>')


def cells(points: Iterable[Point]) -> SafeString:
    return SafeString("".join(f'<td class="num">{_linked(point)}</td>' for point in points))


def _linked(point: Point) -> str:
    text = escape(point.text)
    return f'<a href="{escape(point.url)}">{text}</a>' if point.url else text
