"""The bone maps of the source and the character, side by side and in the viewport."""

import re
from collections.abc import Iterable, Iterator
from os.path import commonprefix

import bpy
from bpy.types import Context, Object, UILayout

from ..operators.bridge.properties.access import active_object, pose_of, rig_record, scene_settings
from ..operators.bridge.properties.rig import OBJECT, MapRow
from ..operators.bridge.properties.scene import SceneSettings
from .base import SidebarPanel, button, eye
from .drawing import Sketch, shows_overlays

ORDER = 15
LABEL_SHARE = 0.26  # of the table's width
LEG_PARTS, FINGER_PARTS = ("thigh", "shin", "foot", "toe"), ("thumb", "index", "middle", "ring", "little")
GROUPS = ("Trunk", *(f"{side} {limb}" for limb in ("Leg", "Arm", "Fingers") for side in ("Left", "Right")))
CHAINS = {"chest": ("spine", "hips"), "head": ("neck", "chest")}  # what leads up to a part, and from which
MAPPED, DOUBTFUL, OPEN = (0.2, 0.9, 0.4, 0.9), (1.0, 0.2, 0.15, 1.0), (1.0, 1.0, 1.0, 1.0)
BONE_WIDTH, JOINT_SIZE = 3, 7  # pixels


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Gives each name without its namespace, and without the words that all of them start with."""
    bare = {name: re.split(r"[:|]", name)[-1] or name for name in names if name not in ("", OBJECT)}
    shared = re.sub(r"[^\W_]*$", "", commonprefix(list(bare.values())))  # noqa: RUF071
    return {name: text.removeprefix(shared) or text for name, text in bare.items()}


def group_of(role: str) -> str:
    """Names the group that shows a part, such as "Left Leg" for "thigh.L"."""
    part, _, side = role.partition(".")
    limb = "Leg" if part in LEG_PARTS else "Fingers" if part in FINGER_PARTS else "Arm"
    return f"{'Left' if side == 'L' else 'Right'} {limb}" if side else "Trunk"


def bones_before(rig: Object, role: str) -> list[str]:
    """Lists the spine before the chest, or the neck before the head. A chain for other ends is out of date."""
    if role not in CHAINS:
        return []
    record, (chain, start) = rig_record(rig), CHAINS[role]
    names = getattr(record, chain).keys()
    ends = [row.bone for part in (start, role) if (row := record.bone_map.get(part))]
    return names[1:-1] if names[:1] + names[-1:] == ends else []


def _rigs(settings: SceneSettings) -> dict[str, Object]:
    obj = active_object()
    source = {"Source": settings.source} if settings.source not in (None, obj) else {}
    return source | {"Character": obj}


def _cells(layout: UILayout, label: str) -> UILayout:
    split = layout.split(factor=LABEL_SHARE, align=True)
    split.label(text=label)
    return split.row(align=True)


class _Table:
    def __init__(self, settings: SceneSettings) -> None:
        self.open_part, self.rigs = settings.map_part, _rigs(settings)
        self.maps = [rig_record(rig).bone_map for rig in self.rigs.values()]
        self.names = [
            short_names([*(row.bone for row in rows), *(name for end in CHAINS for name in bones_before(rig, end))])
            for rig, rows in zip(self.rigs.values(), self.maps, strict=True)
        ]

    def draw(self, layout: UILayout) -> None:
        roles = dict.fromkeys(row.name for rows in self.maps for row in rows)
        for group in GROUPS:
            own = [role for role in roles if group_of(role) == group]
            if not own:
                continue
            header, body = layout.panel(f"motionwright_map_{group}", default_closed=group.endswith("Fingers"))
            doubts = sum(row.is_doubtful for rows in self.maps for row in rows if row.name in own)
            header.label(text=f"{group}: {doubts} to check" if doubts else group, icon="ERROR" if doubts else "NONE")
            if body:
                column = body.column(align=True)
                for role in own:
                    self._chain(column, role)
                    self._row(column, role)

    def _chain(self, layout: UILayout, role: str) -> None:
        chains = [bones_before(rig, role) for rig in self.rigs.values()]
        for index in range(max(map(len, chains))):
            cells = _cells(layout, "" if index else CHAINS[role][0].title())
            for chain, names in zip(chains, self.names, strict=True):
                cell = cells.row()
                cell.enabled = False
                text = names.get(chain[index], chain[index]) if index < len(chain) else " "
                button(cell, "open_map_row", text=text, tip="This follows from the rows above and below it")

    def _row(self, layout: UILayout, role: str) -> None:
        cells, is_open = _cells(layout, role.partition(".")[0].replace("upper_", "").title()), role == self.open_part
        for rows, names in zip(self.maps, self.names, strict=True):
            cell, bone = cells.row(align=True), rows[role].bone if role in rows else ""
            cell.alert = role in rows and rows[role].is_doubtful
            options = cell.operator("motionwright.open_map_row", text=names.get(bone, bone) or "-", depress=is_open)
            assert options is not None
            options.part = role
            options.tip = f"{bone or 'No bone'}. Click to correct it"
        if is_open:
            box = layout.box().column(align=True)
            for (title, rig), rows in zip(self.rigs.items(), self.maps, strict=True):
                if role in rows:
                    _editor(box, title, rig, rows[role])


def _editor(layout: UILayout, title: str, rig: Object, item: MapRow) -> None:
    row = layout.row(align=True)
    row.label(text=title)
    button(row, "map_selected_bone", text="", icon="EYEDROPPER", rig=rig.name, part=item.name)
    if "." in item.name:
        button(row, "mirror_map_row", text="", icon="MOD_MIRROR", rig=rig.name, part=item.name)
    layout.prop(item, "bone", text="")


class MOTIONWRIGHT_PT_bone_map(SidebarPanel):
    bl_label = "Bone Map"
    bl_parent_id = "MOTIONWRIGHT_PT_retarget"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.active_object and context.active_object.pose)

    def fill(self, layout: UILayout, settings: SceneSettings, obj: Object | None) -> None:
        layout.use_property_split = False
        split = layout.split(factor=LABEL_SHARE, align=True)
        eye(split.row(), settings, "show_bone_map")
        heads = split.row(align=True)
        for title, rig in _rigs(settings).items():
            column = heads.column(align=True)
            column.label(text=title)
            button(column, "find_bones", text="Find Bones", rig=rig.name)
            if any(row.is_chosen for row in rig_record(rig).bone_map):
                button(column, "find_bones", text="Reset", rig=rig.name, forget=True)
        _Table(settings).draw(layout)


def coloured_bones(rig: Object, open_part: str) -> Iterator[tuple[str, tuple[float, float, float, float]]]:
    """Yields each bone of a rig's map, with its colour."""
    for row in rig_record(rig).bone_map:
        yield from ((name, MAPPED) for name in bones_before(rig, row.name))
        yield row.bone, OPEN if row.name == open_part else DOUBTFUL if row.is_doubtful else MAPPED


def draw_mapped_bones() -> None:
    """Draws over the mapped bones of the active rig and the source. The bones' own colours are the artist's."""
    settings, context = scene_settings(), bpy.context
    if not (settings.show_bone_map and MOTIONWRIGHT_PT_bone_map.poll(context) and shows_overlays()):
        return
    for rig in (rig for rig in _rigs(settings).values() if rig.visible_get()):
        ends, sketch = dict[tuple, list](), Sketch()
        for name, colour in coloured_bones(rig, settings.map_part):
            if bone := pose_of(rig).bones.get(name):
                ends.setdefault(colour, []).extend((bone.head[:], bone.tail[:]))
        for colour, points in ends.items():
            sketch.lines(points, colour, BONE_WIDTH)
            sketch.dots(points[::2], colour, JOINT_SIZE)
        sketch.draw_in(rig.matrix_world)


OVERLAYS = [(bpy.types.SpaceView3D, draw_mapped_bones, "POST_VIEW")]
