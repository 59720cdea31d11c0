"""The base of operators that can work on part of a take."""

from typing import Any

from .runner import MotionOperator

_SCOPE = ("frame_start", "frame_end", "easing", "only_selected", "keep_contacts")


class ScopedOperator(MotionOperator):
    """Its dialog and redo panel give the tool's own options first."""

    def unused(self) -> set[str]:
        """The options that count for nothing as the others are set."""
        return set()

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        hidden = {"rna_type", *self.unused()}
        if self.frame_start == self.frame_end:  # type: ignore[attr-defined]
            hidden.add("easing")
        names = [item.identifier for item in self.properties.bl_rna.properties if not item.is_hidden]
        for name in (name for name in names if name not in hidden and name not in _SCOPE):
            layout.prop(self, name)
        layout.separator()
        for name in (name for name in _SCOPE if name in names and name not in hidden):
            layout.prop(self, name)
