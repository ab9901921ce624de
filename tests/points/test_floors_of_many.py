"""The floor that the strategy for points gives a game of three or more."""

import farkle_solver as fs

SETTINGS = {"dice": 3, "penalty.points": 200, "penalty.farkles": 2}


def floor_of(*sets):
    game = {"goal": 2000, "players": len(sets), "dice_sets": sets}
    return fs.load_rules("kingdom-come-2", settings=SETTINGS, **game).floor


def test_the_floor_is_deep_enough_for_the_worst_dice_in_any_seat():
    good, bad = "weighted*3", "even"
    floors = {floor_of(bad, good, good), floor_of(good, bad, good), floor_of(good, good, bad)}
    assert floors == {floor_of(bad, good)}
    assert floor_of(bad, good) < floor_of(good, good, good) == floor_of(good, good)
