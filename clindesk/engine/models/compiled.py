"""How every kernel is compiled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.extending import intrinsic

from clindesk.engine.models.kernel_cache import KernelCache

_REORDER = {"reassoc", "contract", "nsz", "arcp"}


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
            function
        )
        dispatcher._cache = KernelCache(function, Path(__file__))
        return dispatcher

    return compiled


kernel = _compiler()
# Lets sums be reordered, and so use vector instructions. Infinities and NaN keep their meaning.
vector_kernel = _compiler(fastmath=_REORDER)
# For those that allocate nothing: counting references to their arrays would cost more than they do.
inner_kernel = _compiler(fastmath=_REORDER, _nrt=False, no_cpython_wrapper=True)
# The same, with every operation rounded as it is written.
exact_kernel = _compiler(_nrt=False, no_cpython_wrapper=True)


@intrinsic
def lowest_bit(_context, word):  # type: ignore[no-untyped-def]
    """The position of the lowest bit that is set in a 64-bit word."""

    def generate(context, builder, _signature, arguments):  # type: ignore[no-untyped-def]
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return word(word), generate
