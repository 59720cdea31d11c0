"""Gives a BVH hierarchy the ankles and wrists that it has only as End Sites."""

from ..adapt.names import read_names

END_SITE_LINES = 4  # its name, its offset and two brackets
BONE_SHARE = 0.3  # of the shin or forearm, for the length of the new bone


def with_limb_ends(lines: list[str]) -> list[str]:
    """Makes a joint of the End Site of a shin or a forearm, if no joint is named as a foot or a hand.

    Some generators stop there, and the limb would then be taken to start one joint higher than it does.
    """
    starts = [number for number, line in enumerate(lines) if line.startswith(("ROOT", "JOINT"))]
    names = [lines[number].split()[1] for number in starts]
    hints, result = read_names(names), list(lines)
    lacking = {part for part in ("foot", "hand") if not any(hint[part] == 1 for hint in hints)}
    for start, stop, name, hint in reversed(list(zip(starts, [*starts[1:], len(lines)], names, hints, strict=True))):
        part = "foot" if hint["shin"] else "hand" if hint["forearm"] == 1 else ""
        if part not in lacking or "END Site" not in lines[start:stop]:
            continue
        site = lines.index("END Site", start)
        keyword, *words = lines[site + 2].split()
        if keyword == "OFFSET" and lines[site + 3] == "}" and any(offset := [float(word) for word in words]):
            end = ["END Site", "{", "OFFSET " + " ".join(repr(BONE_SHARE * value) for value in offset), "}"]
            result[site : site + END_SITE_LINES] = [
                f"JOINT {name}_{part}",
                "{",
                lines[site + 2],
                "CHANNELS 0",
                *end,
                "}",
            ]
    return result
