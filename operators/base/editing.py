"""The base of every operator that changes one take."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from bpy.types import Action, Context, Object

from ...core.wording import replanted
from ...core.work import Work, stage
from ..bridge.properties.access import active_object
from .runner import MotionOperator

if TYPE_CHECKING:
    from ...core.stack.edit import Edit, Edited
    from ...core.stack.inputs import OtherTake
    from ..bridge.curves.channels import ChannelValues
    from ..bridge.takes.takes import Take

E = TypeVar("E", bound="Edit")
Chosen = Sequence[tuple[Action, Sequence[tuple[int, int]]]]


class EditOperator(MotionOperator):
    """Opens the take, builds an `Edit` from its options, runs it, commits it and reports. Subclasses give `edit`."""

    def edit(self, take: "Take", *others: "OtherTake") -> "Edit":
        """Builds the edit. `others` are the takes that were `chosen`."""
        raise NotImplementedError

    def filled(self, kind: type[E], take: "Take", **given: Any) -> E:
        """Builds an edit whose settings, unless they are given, are the options of the same names."""
        from ..bridge.takes.edits import edit_from

        return edit_from(kind, self.properties, take, **given)

    def chosen(self, context: Context) -> Chosen:
        """Lists the other actions that the edit needs, each with its matching frames."""
        return ()

    def open(self, obj: Object) -> Work["Take"]:
        """Opens the take, by default as a body."""
        from ..bridge.takes.takes import open_take

        return open_take(obj)

    def measure(self, take: "Take", edited: "Edited", basis: "ChannelValues") -> Work[str]:
        """Looks at the result before it is written, and returns what to add to the edit's summary."""
        yield 0
        return ""

    def work(self, context: Context) -> Work[str]:
        from ..bridge.takes import edits
        from ..shared.mixes import open_others

        chosen = self.chosen(context)
        take = yield from stage(self.open(active_object(context)), 0, 0.15)
        others = yield from stage(open_others(take, chosen), 0.15, 0.3)
        edited, basis = yield from stage(edits.prepare(take, self.edit(take, *others)), 0.3, 0.9)
        note = yield from stage(self.measure(take, edited, basis), 0.9, 1)
        edits.commit(take, edited, basis)
        self.warn(*edited.warnings)
        return edited.summary + note + replanted(edited.replanted)


class ChannelOperator(EditOperator):
    """Edits an object's own channels, and so needs no body."""

    needs = "OBJECT"
    allows_gaps = False

    def open(self, obj: Object) -> Work["Take"]:
        from ..bridge.takes.edits import open_keys

        return open_keys(obj, self.allows_gaps)
