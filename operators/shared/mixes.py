"""Opens other actions as the inputs of an edit."""

from collections.abc import Sequence

from bpy.types import Action

from ...core.clip import Clip
from ...core.stack.inputs import OtherTake, naming
from ...core.work import Work, stage
from ..bridge.curves import actions
from ..bridge.takes.other_takes import clip_for
from ..bridge.takes.takes import Take


def open_others(take: Take, chosen: Sequence[tuple[Action, Sequence[tuple[int, int]]]]) -> Work[list[OtherTake]]:
    """Puts actions, each with its matching frames, on a take's body. One that comes twice is read once."""
    wanted, clips = dict(chosen), dict[Action, Clip]()
    for number, action in enumerate(wanted):
        with naming(action.name):
            clips[action] = yield from stage(clip_for(take, action), number / len(wanted), (number + 1) / len(wanted))
    return [OtherTake(action.name, clips[action], _frames(action), matches) for action, matches in chosen]


def _frames(action: Action) -> range:
    if action.use_frame_range:
        return range(round(action.frame_start), round(action.frame_end) + 1)
    return actions.key_range(actions.curves_in(action))
