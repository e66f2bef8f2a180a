"""The local optimizers. To add one, write its file and list it here."""

from fitscope.optimizers import adaptive, block, cg, coordinate, gd, lbfgs, lm, momentum, nelder_mead, sgd
from fitscope.optimizers.method import Method

OPTIMIZERS: dict[str, Method] = {
    method.name: method
    for method in (
        lm.METHOD,
        gd.METHOD,
        coordinate.METHOD,
        block.METHOD,
        sgd.METHOD,
        momentum.HEAVY_BALL,
        momentum.NESTEROV,
        adaptive.ADAGRAD,
        adaptive.RMSPROP,
        adaptive.ADAM,
        cg.METHOD,
        lbfgs.METHOD,
        nelder_mead.METHOD,
    )
}
SETTINGS = {setting.name: setting for method in OPTIMIZERS.values() for setting in method.settings}
