"""The linked view in a notebook. The browser asks for a token's sound only when it is clicked."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from graphphon.plots.html import web_file


class LinkedView(anywidget.AnyWidget):
    """`selection` is the tokens in the region last drawn, and `token` the one last clicked."""

    _esm, _css = web_file("linked.js"), web_file("style.css")

    points = traitlets.Unicode().tag(sync=True)
    region: traitlets.List = traitlets.List().tag(sync=True)
    clicked = traitlets.Int(0).tag(sync=True)
    detail = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        points: str,
        describe: Callable[[int], dict[str, Any]],
        select: Callable[[list[int]], Any],
    ) -> None:
        super().__init__(points=points)
        self._describe, self._select = describe, select

    @property
    def selection(self) -> Any:
        return self._select(self.region)

    @property
    def token(self) -> Any:
        return self._select([self.clicked])

    @traitlets.observe("clicked")
    def _send_detail(self, _: object) -> None:
        self.detail = self._describe(self.clicked)

    def __repr__(self) -> str:
        return "<LinkedView, for a notebook to show>"
