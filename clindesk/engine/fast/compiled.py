"""How every kernel is compiled."""

from numba import njit, types
from numba.extending import intrinsic

_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

kernel = njit(**_OPTIONS)
# Lets sums be reordered, and so use vector instructions. Infinities and NaN keep their meaning.
vector_kernel = njit(**_OPTIONS, fastmath={"reassoc", "contract", "nsz", "arcp"})


@intrinsic
def lowest_bit(_context, word):  # type: ignore[no-untyped-def]
    """The position of the lowest bit that is set in a 64-bit word."""

    def generate(context, builder, _signature, arguments):  # type: ignore[no-untyped-def]
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return word(word), generate
