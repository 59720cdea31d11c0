def test_the_example_follows_its_path_and_the_graph_draws(run):
    assert run["path_steps"] >= 15 and run["row_goes_to_its_frame"]
    assert "Traceback" not in run["log"], run["log"]
    assert all((run["pictures"] / f"panel-{name}.png").stat().st_size > 3000 for name in run["shots"])


def test_steering_poses_the_rig_live_and_escape_changes_nothing(run):
    assert run["walks_live"] and run["escape_changes_nothing"]


def test_a_turn_begins_within_half_a_second_of_the_key(run):
    assert 0 < run["turn_seconds"] <= 0.5 and 70 < run["turned"] < 110


def test_a_number_switches_the_label_and_the_pointer_leads_to_a_stop(run):
    assert run["fastest"] > 1.3 and run["last_speed"] < 0.15 and run["from_pointer"] < 1.5


def test_the_run_is_recorded_planted_and_can_be_played_again(run):
    assert run["recorded"] == ["Steered", True] and run["slide"] < 0.002 and run["replay_gap"] < 0.1


def test_long_work_can_be_cancelled(run):
    assert run["long_work"] == ["RUNNING_MODAL"] and run["cancel_changes_nothing"]


def test_a_view_that_followed_goes_back_with_the_rig(run):
    assert run["view_comes_back"]
