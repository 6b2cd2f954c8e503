"""The operations of a module whose results Vulkan leaves loose, so that two right drivers may differ.

The bounds are those of "Precision of Individual Operations" in the specification's appendix on SPIR-V.
"""

from harness.guest.module.binary import Instruction, Module, read_module
from harness.guest.module.glsl import Glsl
from harness.guest.module.tables.grammar import Decoration, Op

# Operations, their allowed error, and that for 16 bits where it is another.
_BOUNDS = (
    ("Sin Cos", "an absolute error of 2^-11 (0.00049) from -pi to pi, and any outside", "2^-7 (0.0078)"),
    ("Tan", "the error of sin / cos, each of which may be off by 2^-11 (0.00049)", "2^-7 (0.0078)"),
    ("Asin Acos", "the error of a formula with atan2, which may be off by 4096 ULP", "5 ULP"),
    ("Atan Atan2", "4096 ULP", "5 ULP"),
    ("Exp Exp2", "3 + 2|x| ULP", "1 + 2|x| ULP"),
    ("Log Log2", "an absolute error of 2^-21 from 0.5 to 2, and 3 ULP outside", "2^-7"),
    (
        "Pow",
        "the error of exp2(y * log2(x)), with 3 + 2|x| ULP for exp2(x) and 3 ULP or 2^-21 for log2",
        "1 + 2|x| ULP and 2^-7",
    ),
    ("Sinh Cosh Tanh", "the error of a formula with exp(x), which may be off by 3 + 2|x| ULP", "1 + 2|x| ULP"),
    ("Asinh Acosh Atanh", "the error of a formula with log, which may be off by 3 ULP or 2^-21", "2^-7"),
    ("InverseSqrt", "2 ULP", ""),
    (
        "Sqrt Length Distance Normalize Refract",
        "the error of a formula with inversesqrt, which may be off by 2 ULP",
        "",
    ),
    ("FDiv SmoothStep", "2.5 ULP for each division", ""),
    ("FRem FMod", "the error of a division and its rounding to a whole number, so up to the whole divisor", ""),
    ("Determinant MatrixInverse", "any error", ""),
    ("CooperativeMatrixMulAddKHR CooperativeMatrixMulAddNV", "any order and inner precision", ""),
)
_CORE = {int(op): op.name for op in Op}
_EXTENDED = {int(each): each.name for each in Glsl}
_SPELLINGS = {"FDiv": "division", "FRem": "OpFRem", "FMod": "mod"}


def loose_operations(code: bytes) -> list[str]:
    """A clause for each kind, as in "sin, cos: an absolute error of ..."."""
    module = read_module(code)
    sets = {each.result for each in module.declarations if each.op == Op.ExtInstImport and "GLSL" in each.text(0)}
    widths: dict[str, set[int]] = {}
    for each in module.functions:
        extended = each.op == Op.ExtInst and each.operands[0] in sets
        if width := _float_width(module, each):
            name = _EXTENDED.get(each.operands[1], "") if extended else _CORE.get(each.op, "")
            widths.setdefault(name, set()).add(width)
    clauses = []
    for names, bound, half in _BOUNDS:
        if used := [name for name in names.split() if name in widths]:
            spelt = (_SPELLINGS.get(name, f"Op{name}" if "MulAdd" in name else name.lower()) for name in used)
            halves = half and any(16 in widths[name] for name in used)
            clauses.append(f"{', '.join(spelt)}: {bound}" + (f"; in 16 bits, {half}" if halves else ""))
    if any(each.op == Op.Decorate and each.operands[1] == Decoration.RelaxedPrecision for each in module.declarations):
        clauses.append("RelaxedPrecision (mediump): a result may have only 16 bits")
    return clauses


def _float_width(module: Module, instruction: Instruction) -> int:
    """Of its result's numbers; 0 if they are no floats."""
    kind = module.definitions.get(instruction.type)
    while kind and kind.op in (Op.TypeVector, Op.TypeMatrix, Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV):
        kind = module.definitions.get(kind.operands[0])
    return kind.operands[0] if kind and kind.op == Op.TypeFloat else 0
