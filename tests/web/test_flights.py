"""The page as a game goes on: cards in the air, moves shown again, and the way back."""

import random

from harness.web.tapping import latest, tap_a_move


def put_the_tip_away(device):
    """It may have gone meanwhile."""
    device.page.locator(".notice button").evaluate_all("(all) => all[0]?.click()")


def test_moves_fly_one_at_a_time_and_can_be_seen_again_and_back_goes_back(serve, visit):
    owner, rng = visit(serve(pace=0.01)[1]), random.Random(0)
    owner.press("Play greedy, the easiest bot")

    def has_an_account():
        table = latest(owner).get("table", {})
        if table.get("ok"):
            put_the_tip_away(owner)
        elif table.get("moves") and table["seats"][-1]["active"]:
            if "greedy played" in table["said"]["text"]:
                return True
            tap_a_move(owner, rng)
        return False

    owner.until(has_an_account)
    owner.wait_for("greedy played")
    owner.page.evaluate(
        """window.atOnce = [];
        new MutationObserver(() => atOnce.push(document.getAnimations().filter(
          (each) => each.effect.target.matches(".ghost") && each.playState === "running").length
        )).observe(document.body, { childList: true })"""
    )
    owner.press("Show again")
    owner.wait_for("Again, since your last turn")
    owner.wait_for("greedy played")
    assert max(owner.page.evaluate("atOnce")) == 1

    owner.page.go_back()
    owner.button("How to play").wait_for()
    owner.page.go_back()
    owner.page.locator("dialog").wait_for(state="hidden")
    owner.press("Mute")
    owner.page.reload()
    owner.page.locator('[aria-label="Mute"][aria-pressed="true"]').wait_for()
