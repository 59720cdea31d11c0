def test_a_redo_gives_what_the_tool_gave(run):
    assert len(run["redo_gaps"]) == 5 and max(run["redo_gaps"].values()) < 1e-4, run["redo_gaps"]


def test_the_game_clip_loops_and_travels(run):
    assert run["stride"] > 0.3 and run["seam"] < 0.001


def test_after_reopening_the_hand_and_its_mark_follow_the_knob(run):
    assert run["hand_gap"] < 0.002 and run["mark_gap"] < 0.002 and 0.08 < run["climbed"] < 0.12
    assert "Traceback" not in run["log"], run["log"]
