from random_walk import Walker


def test_a_short_random_walk_raises_nothing(window, workspace, qtbot, tmp_path):
    walker = Walker(window, tmp_path, seed=1)
    workspace.open(walker.files[0])
    with qtbot.captureExceptions() as caught:
        walker.walk(250)
    assert not caught, walker.log[-30:]
    assert walker.in_mid_run
