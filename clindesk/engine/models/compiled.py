"""How every kernel is compiled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import intrinsic

from clindesk.engine.models.kernel_cache import KernelCache

_REORDER = {"reassoc", "contract", "nsz", "arcp"}


class _SelfContained(JITCodeLibrary):
    """Machine code that calls its own copies of other kernels, as it does when read from the cache.

    Freshly compiled, it would call the originals, which were optimised apart and round otherwise.
    A first session's results could then never be reproduced.
    """

    def _finalize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._finalize_final_module()


class _Pipeline(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _SelfContained(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compiled(function: Callable[..., Any]) -> Any:
        usual = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        dispatcher = njit(pipeline_class=_Pipeline, **usual, **options)(function)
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
