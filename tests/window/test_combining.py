def test_the_slider_poses_the_rig_and_the_button_keys_it(run):
    assert run["previewed"] and run["blended"]


def test_the_grid_draws(run):
    assert "Traceback" not in run["log"], run["log"]
