"""What the page shows and allows under a variant."""

import pytest

from web_tab import ENTER, percent
from web_variants import varied

pytestmark = pytest.mark.slow


def test_the_memory_is_carried_from_keep_to_keep_until_the_turn_must_end(visit, solved):
    rules = varied("three-rolls")
    page = visit(rules, "#advise?roll=5234")
    page.tap("keep 5 and roll")
    page.roll("523")
    page.tap("keep 5 and roll")
    assert page.fields["memory"] == "2" and "The turn remembers 2." in page.news
    assert page.chance == percent(solved(rules).win(turn=100, dice=2, memory=2))
    page.reload()
    page.roll("15")
    assert page.texts(".barred") == ["The turn ends"] * 2
    assert {name.partition(",")[0] for name in page.names(".plays button")} == {
        *("keep 1 5 and roll 4 dice", "keep 1 5 and bank 250"),
        *("keep 1 and bank 200", "keep 5 and farkle"),
    }
    page.tap("keep 5 and farkle")
    assert page.news.startswith("You farkled and lost 150.") and "memory" not in page.fields


def test_a_die_that_fails_is_kept_for_nothing_and_must_be_rolled_again(visit):
    page = visit(varied("last-die"), "#play?seed=1&turn=300&dice=1&roll=3")
    assert page.news == (
        "You keep no dice for 0. The next roll must be made, with no bank before it."
    )
    assert page.names("#actions [aria-disabled=true]") == ["Bank 300"]
    page.tap("Roll 1 die")
    assert page.fields.items() >= {"turn": "300", "memory": "1", "then": "roll"}.items()
    assert page.text("#turn-log p") == "Rolled 3: kept no dice for 0"


def test_the_same_dice_can_be_kept_in_several_ways_and_the_review_tells_them_apart(visit, solved):
    rules, state = varied("thorny"), {"score": 100, "opponent": 300}
    page = visit(rules, "#play?seed=1&score=100&opponent=300&roll=1234&held=0")
    assert page.texts("#ways button") == [
        "Keep for 200 (memory 'spent', must bank)",
        "Keep for 150 (memory 'a, b', must roll)",
        "Keep for 100",
    ]
    page.tap("Keep for 100")
    shared = page.address
    page.forget()
    page = visit(rules, shared)
    assert page.texts("#actions button") == ["Hint", "Bank 100 costs 50", "Roll 3 dice"]
    page.tap("Bank 100")
    page.reload()
    assert page.news.startswith("You banked 100, for a loss of 50.")
    best = solved(rules).plays("1234", **state)[0]
    cost = best.win - solved(rules).lose(score=300, opponent=50)
    assert page.text("#mistakes .spread b") == f"\N{MINUS SIGN}{percent(cost)}"
    assert "You chose to keep 1 for 100 and bank 100." in page.text("#mistakes")


def test_a_barred_bank_is_neither_offered_nor_taken(visit):
    page = visit(varied("thorny"), "#advise?score=100&turn=100&dice=2&roll=53")
    assert page.texts(".barred") == ["Bank is barred"]
    page.tap("keep 5 and roll")
    assert "Banking 150 is barred at this score." in page.news
    page.fill("Points banked", "550", ENTER)
    assert page.text("#advice .problem") == "Banking 550 is barred at this score."
    page.fill("Points banked", "300", ENTER)
    assert page.news.startswith("You banked 300, for a gain of 450.")
    assert page.fields["score"] == "550"


def test_each_farkle_costs_what_its_cause_does(visit, solved):
    page = visit(varied("thorny"), "#advise?score=300&opponent=400&roll=3331")
    assert page.news == "Farkle: three <i>3s</i>. It costs 200."
    assert page.chance == percent(solved(varied("thorny")).lose(score=400, opponent=100))
    page.tap("End the turn")
    sorts = page.run("return [...probe.all('#advice select')[0].options].map(probe.name)")
    assert sorted(sorts) == ["4s: adds 50", "plain: costs 50", "three <i>3s</i>: costs 200"]
    page.choose("Sort of farkle", "4s: adds 50")
    page.tap("Farkle")
    page.reload()
    assert page.texts("#sheet td") == ["\N{MINUS SIGN}200 100", "+50 450"]


def test_a_losing_roll_ends_the_game(visit):
    page = visit(varied("thorny"), "#advise?score=500&roll=222-")
    page.roll("2")
    assert page.news == "You lose at once, by rolling 2 2 2 2. Opponent wins."
    assert page.chance == "0%" and page.names("#advice button") == ["Play again"]
    page.follow("#advise?others=0,0")
    assert "seats up to 2 players" in page.notice


def test_an_address_names_only_a_hand_that_can_be_rolled(visit, solved):
    rules = varied("thorny")
    page = visit(rules, "#advise?turn=150&dice=3&memory=a,b")
    assert page.chance == percent(solved(rules).win(turn=150, dice=3, memory="a, b"))
    assert page.fields["memory"] == "'a, b'" and not page.notice
    for address, note in {
        "memory=other": "No turn has this memory",
        "score=500&turn=400000": "use 0 to",
        "memory=spent&then=bank": "use choose or roll",
        "memory=spent&then=choose&dice=3&open_set=222": "No such hand",
    }.items():
        page.follow(f"#advise?{address}")
        assert note in page.notice
    assert visit(varied("last-die"), "#advise?dice=1&memory=2").fields["then"] == "roll"
    assert "No such hand" in visit(varied("full hands only"), "#advise?dice=1").notice


def test_the_table_has_every_hand_with_what_it_carries(visit, solved):
    rules = varied("last-die")
    page = visit(rules, "#explore?opponent=200")
    assert page.texts("thead th")[-2:] == ["1 die memory 2 must roll", "1 die memory 1 must roll"]
    cells = page.run("return probe.all('td').map((cell) => [cell.textContent, cell.className])")
    rows = solved(rules).table_rows(opponent=200, up_to=(len(cells) // 5 - 1) * 50)
    for (text, marks), row in zip(cells, rows, strict=True):
        assert float(text.lstrip("<>")) == pytest.approx(100 * row.win, abs=0.01)
        assert marks == row.action + " unreachable" * (not row.reachable)


def test_the_variants_own_words_are_shown_as_text(visit):
    page = visit(varied("thorny"))
    page.tap("Rules")
    shown = page.text("#description")
    assert "with Thorny" in page.text("#title") and "The variant Thorny" in shown
    assert varied("thorny").variant.doc.splitlines()[0] in shown
    assert not page.texts("#description :is(b, img)")
