"""Small files of each format, written from code."""

import base64
import io
import json
import struct

import numpy as np

ASF = """:version 1.10
:units
  length 0.45
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    name upper
    direction 0 -1 0
    length 10
    axis 0 0 90 XYZ
    dof rx ry
    limits (-180 180)
           (-180 180)
  end
  begin
    name lower
    direction 0 0 1
    length 5
    axis 0 0 0 XYZ
  end
:hierarchy
  begin
    root upper
    upper lower
  end
"""
AMC = """# A note
:FULLY-SPECIFIED
:DEGREES
1
root 0 20 0 0 0 0
upper 0 0
2
root 1 20 0 0 0 0
upper 90 90
"""
LINEAR = (20, 20, 107, 107)


def vmd(keys, switches=()):
    """`keys` are (bone, frame, shift, turn, easing), and `switches` are (frame, bone, is_on)."""
    data = b"Vocaloid Motion Data 0002".ljust(50, b"\0") + struct.pack("<I", len(keys))
    for bone, frame, shift, turn, easing in keys:
        data += (
            struct.pack("<15sI7f", bone.encode("cp932"), frame, *shift, *turn)
            + bytes(np.repeat(easing, 4).tolist()) * 4
        )
    data += bytes(16) + struct.pack("<I", len(switches))
    for frame, bone, is_on in switches:
        data += struct.pack("<IBI20sB", frame, 1, 1, bone.encode("cp932"), is_on)
    return data


def key(bone, frame, shift=(0, 0, 0), turn=(0, 0, 0, 1), easing=LINEAR):
    return bone, frame, shift, turn, easing


def gltf(*animations, times=(0, 1)):
    """Two nodes under a scaled one. Each animation is (path, values, interpolation) for the middle node."""
    nodes = [
        {"name": "top", "scale": [2, 2, 2], "children": [1]},
        {"name": "middle", "translation": [0, 1, 0], "children": [2]},
        {"name": "end", "translation": [1, 0, 0]},
    ]
    arrays = [np.array(times, "<f4")[:, None], *(np.array(values, "<f4") for _, values, _ in animations)]
    uris = ["data:;base64," + base64.b64encode(array.tobytes()).decode() for array in arrays]
    kinds = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
    document = {
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "buffers": [{"uri": uri} for uri in uris],
        "bufferViews": [{"buffer": number} for number in range(len(arrays))],
        "accessors": [
            {"bufferView": number, "componentType": 5126, "count": len(array), "type": kinds[array.shape[1]]}
            for number, array in enumerate(arrays)
        ],
        "animations": [
            {
                "channels": [{"sampler": 0, "target": {"node": 1, "path": path}}],
                "samplers": [{"input": 0, "output": number, "interpolation": kind}],
            }
            for number, (path, _, kind) in enumerate(animations, start=1)
        ],
    }
    return json.dumps(document).encode()


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()
