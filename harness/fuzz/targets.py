"""Each target takes bytes, and says whether they were accepted. Anything it raises is a bug."""

from harness.fuzz.game import GameTargets
from harness.fuzz.scenes import SceneTargets
from harness.fuzz.stored import StoredTargets
from harness.fuzz.tournament_log import LogTargets

TARGETS = {
    name: kind
    for kind in (GameTargets, SceneTargets, LogTargets, StoredTargets)
    for name in kind.NAMES
}
