"""vkpeak's 23 scenarios, and the modules that measure them. The host reads this table too, so it imports nothing."""

from typing import NamedTuple

UNROLL = 15  # steps in a turn of the loop; odd, so that a value which alternates shows whether any were run
CHAINS = 8  # independent values in a thread, to keep the arithmetic units busy


class Scenario(NamedTuple):
    name: str
    unit: str
    kind: str  # chain, dot, matrix or copy
    dtype: str = ""
    glsl: str = ""
    width: int = 1
    needs: tuple[str, ...] = ()
    sums: str = ""  # the type of a matrix product's sums

    @property
    def defines(self) -> dict[str, str]:
        facts = {"TYPE": self.glsl, "WIDTH": self.width, "UNROLL": UNROLL, "CHAINS": CHAINS // self.width}
        return {name: str(value) for name, value in facts.items()} | {self.dtype.upper(): "1"}


def _chains(prefix: str, unit: str, dtype: str, scalar: str, vector: str, *needs: str) -> tuple[Scenario, Scenario]:
    return (
        Scenario(f"{prefix}-scalar", unit, "chain", dtype, scalar, 1, needs),
        Scenario(f"{prefix}-vec4", unit, "chain", dtype, vector, 4, needs),
    )


def _matrix(prefix: str, unit: str, dtype: str, glsl: str, sums: str, *needs: str) -> Scenario:
    return Scenario(f"{prefix}-matrix", unit, "matrix", dtype, glsl, 1, ("cooperativeMatrix", *needs), sums)


SCENARIOS = {
    scenario.name: scenario
    for scenario in (
        *_chains("fp32", "GFLOPS", "float32", "float", "vec4"),
        *_chains("fp16", "GFLOPS", "float16", "float16_t", "f16vec4", "shaderFloat16"),
        _matrix("fp16", "GFLOPS", "float16", "float16_t", "float16", "shaderFloat16"),
        *_chains("fp64", "GFLOPS", "float64", "double", "dvec4", "shaderFloat64"),
        *_chains("int32", "GIOPS", "uint32", "uint", "uvec4"),
        *_chains("int16", "GIOPS", "uint16", "uint16_t", "u16vec4", "shaderInt16"),
        *_chains("int64", "GIOPS", "uint64", "uint64_t", "u64vec4", "shaderInt64"),
        Scenario("int8-dotprod", "GIOPS", "dot", "uint8", "uint", 1, ("shaderIntegerDotProduct",)),
        _matrix("int8", "GIOPS", "int8", "int8_t", "int32", "shaderInt8"),
        Scenario("bf16-dotprod", "GFLOPS", "dot", "bfloat16", "bfloat16_t", 1, ("shaderBFloat16DotProduct",)),
        _matrix("bf16", "GFLOPS", "bfloat16", "bfloat16_t", "float32", "shaderBFloat16CooperativeMatrix"),
        _matrix("fp8", "GFLOPS", "float8_e4m3", "floate4m3_t", "float32", "shaderFloat8CooperativeMatrix"),
        _matrix("bf8", "GFLOPS", "float8_e5m2", "floate5m2_t", "float32", "shaderFloat8CooperativeMatrix"),
        *(Scenario(f"copy-{way}", "GBPS", "copy") for way in ("h2h", "h2d", "d2h", "d2d")),
    )
}
