"""Finding a fair die for N outcomes."""

from importlib import import_module

from fairdice.files import check_writable
from fairdice.tasks.design.context import Context, face_targets
from fairdice.tasks.design.findings import SUFFIXES
from fairdice.tasks.design.fitters.length import LengthResult
from fairdice.tasks.design.judge import judge
from fairdice.tasks.design.preview import starting_point
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.design.result import Design
from fairdice.tasks.design.spec import Spec
from fairdice.tasks.request import public_call


@public_call(DesignRequest)
def design(request: DesignRequest) -> Design:
    """Design a die, engrave it, and judge it as it will be printed.

    With `start` alone, the design is that die after the smallest stretch that evens it. With `rolls` too, it
    is that die at its next length.

    Returns:
        The design. `headline` and `grade` are its verdict, `as_printed.bias_95` and `everyday.bias_95` its
        bias with and without a printer's errors, and `save(folder)` writes its files.

    Example:
        >>> fd.design(3, blank=True).shape
        'barrel'
    """
    spec = Spec.of(request)
    for suffix in SUFFIXES.values() if request.out is not None else ():
        check_writable(check_writable(request.out or ".", folder=True) / f"d{spec.outcomes}{suffix}")
    if request.rolls is not None:
        from fairdice.tasks.design.next_length.run import next_length

        found: Design = next_length(spec)
    elif request.start is not None:
        from fairdice.tasks.design.correct.run import correct

        request.refuse("column", because="it names a column of the log that --rolls gives")
        found = correct(spec)
    else:
        request.refuse("cavity", "unit", "pick", "column", because="it is for a die of your own, with --from")
        found = _designed(spec)
    return found if request.out is None else found.save(request.out)


def _designed(spec: Spec) -> Design:
    family, (numbered, model, lettering) = spec.family, starting_point(spec)
    fitter = family.fitter or ("general" if family.free else None)
    if spec.simulation.keeps_symmetry(model):
        fitter = None
    if not (fitter and model.ends):
        spec.request.refuse("tolerance", because="this die has no length to fit")
    with spec.simulation.runner() as runner:
        context = Context(spec, runner, model, face_targets(numbered, model), lettering)
        fitted = import_module(f"{__package__}.fitters.{fitter}").fit(context) if fitter else model
        if isinstance(fitted, LengthResult):
            return Design(**judge(context, fitted.blank), shape=family.name, length=fitted)
        untuned = None if fitted is model else context.finish(model)
        return Design(**judge(context, fitted, untuned), shape=family.name)
