"""The variants, their tolerances, and the options that a case gets on a device."""

from dataclasses import dataclass


class Unsupported(Exception):
    """The driver or the layer cannot run the case; the text is the Skip's reason."""


@dataclass(frozen=True)
class Variant:
    name: str
    options: frozenset[str]
    tolerance: float  # see compare.py for the measure
    hints: bool = False  # the layer is told its shapes in advance, and so specializes its shaders for them

    @property
    def half(self) -> bool:
        return "fp16_packed" in self.options


VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("fp32", frozenset(), 2e-5),
        Variant("fp16p", frozenset({"fp16_packed"}), 4e-3),
        Variant("fp16pa", frozenset({"fp16_packed", "fp16_arithmetic"}), 2e-2),
        Variant("fp16s", frozenset({"fp16_packed", "fp16_storage"}), 4e-3),
        Variant("fp16sa", frozenset({"fp16_packed", "fp16_storage", "fp16_arithmetic"}), 2e-2),
        Variant("hinted", frozenset(), 2e-5, hints=True),
    )
}

# On unless a case says -NAME. Net has the same defaults on a software driver.
ALWAYS = frozenset(
    {"packing_layout", "sgemm_convolution", "winograd_convolution", "winograd23_convolution", "winograd43_convolution"}
)
WHERE_SUPPORTED = frozenset(
    {"int8_packed", "int8_storage", "int8_uniform", "int8_arithmetic", "int16_packed", "int16_storage"}
    | {"fp16_uniform", "subgroup_ops"}
)
# Off unless a case says +NAME.
ON_REQUEST = frozenset({"shader_local_memory", "cooperative_matrix"})


def choose_options(variant: Variant, switches: dict[str, bool], int8: bool, features: frozenset[str]) -> frozenset[str]:
    """ncnn would drop an option that the device lacks and run another shader, so that is Unsupported here."""
    wanted = {name for name, on in switches.items() if on}
    arithmetic = "fp16_arithmetic" in variant.options
    needed = set(variant.options)
    if "cooperative_matrix" in wanted:
        if not int8 and not variant.half:
            raise Unsupported("ncnn has no cooperative-matrix path for fp32")
        needed.add(f"{'int8' if int8 else 'fp16' if arithmetic else 'mixed'}_cooperative_matrix")
    if missing := needed - features:
        raise Unsupported(f"the driver lacks {', '.join(sorted(missing))}")
    defaults = ALWAYS | (WHERE_SUPPORTED & features) - (set() if arithmetic else {"fp16_uniform"})
    return (defaults - switches.keys()) | wanted | variant.options
