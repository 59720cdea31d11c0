def test_every_panel_draws(run):
    assert sorted(run["drawn"]) == sorted(run["panels"])
    assert not any(word in run["log"] for word in ("Traceback", "unknown operator", "property not found")), run["log"]
    assert all((run["pictures"] / f"panel-{name}.png").stat().st_size > 3000 for name in run["shots"])


def test_the_example_retargets_from_its_buttons(run):
    assert run["steps"] >= 10 and run["finite"]


def test_a_warp_slider_writes_keys_once_it_is_still(run):
    assert not run["slider_writes_at_once"] and run["slider_writes_later"]


def test_long_work_is_modal_and_escape_changes_nothing(run):
    assert run["long_work"] == ["RUNNING_MODAL"] and run["cancel_changes_nothing"]


def test_an_operator_that_asks_first(run):
    assert run["modal_after_dialog"] == 1 and run["frames_after_dialog"] == 4801
