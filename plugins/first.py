from p2pspite import Bot, Move, View, hookimpl


class First(Bot):
    def choose(self, view: View) -> Move:
        return view.legal[0]


@hookimpl
def p2pspite_bots() -> dict[str, type[Bot]]:
    return {"first": First}
