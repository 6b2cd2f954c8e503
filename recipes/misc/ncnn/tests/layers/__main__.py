"""Lists and runs the cases, in the protocol of the command runner."""

import os
import shlex
import sys
from pathlib import Path

import numpy as np

from .compare import Comparison, compare
from .data import Data, is_int8
from .program import LayerError, Program
from .reference import REFERENCES
from .tables import Case, Row, TableError, check_rows, read_rows
from .variants import VARIANTS, Unsupported, Variant, choose_options


def variants_of(case: Case) -> list[str]:
    halves_only = "half" in case.flags or (case.switches.get("cooperative_matrix") and not is_int8(case))
    return [
        name
        for name, variant in VARIANTS.items()
        if not (variant.half and "fp32" in case.flags)
        if not (variant.hints and (halves_only or "hints" in case.flags))
    ]


def evaluate(program: Program, case: Case, variant: Variant) -> list[Comparison]:
    if "half" in case.flags and not variant.half:
        raise Unsupported("the case needs fp16 blobs")
    options = choose_options(variant, case.switches, is_int8(case), program.features)
    data = Data(case, variant.half)
    layer = (case.layer, data.given, data.weights)
    expected = program.run(*layer, data.blobs(on_device=False), case.outputs)
    hints = expected if "hints" in case.flags or variant.hints else ()
    results = program.run(*layer, data.blobs(on_device=True), case.outputs, options, hints)

    tolerance = 0.0 if "exact" in case.flags else variant.tolerance
    comparisons = []
    for index, (got, want) in enumerate(zip(results, expected, strict=True)):
        source = f"ncnn's CPU code (output {index})" if index else "ncnn's CPU code"
        comparisons.append(compare(got.values, want.values, source, tolerance))
        if case.layer == "Packing" and got.pack != want.pack:
            raise LayerError(f"the result is packed by {got.pack}, and on the CPU by {want.pack}")
    if reference := REFERENCES.get(case.layer):
        weights = [weight.astype(np.float64) for weight in data.weights]
        inputs = [values[0].astype(np.float64) for values in data.inputs]
        comparisons.append(compare(results[0].values, reference(data.p, weights, *inputs)[None], "NumPy", tolerance))
    return comparisons


def judge(program: Program, case: Case, variant: Variant) -> tuple[str, str]:
    try:
        comparisons = evaluate(program, case, variant)
    except Unsupported as reason:
        return "Skip", str(reason)
    except LayerError as error:
        return "Fail", str(error)
    if failures := [comparison.text for comparison in comparisons if not comparison.passed]:
        return "Fail", "\n".join(failures)
    return "Pass", f"error {max(comparison.error for comparison in comparisons):.1e}"


def run(rows: dict[str, Row], names: list[str]) -> None:
    program = Program(os.path.join(os.environ["WRKDIR"], "run-layer/run-layer"))
    for name in names:
        case, _, variant = name.rpartition(".")
        if case not in rows or variant not in VARIANTS:
            raise TableError(f"there is no case {name}")
        print(f"harness: start {name}", flush=True)
        status, message = judge(program, rows[case].case(), VARIANTS[variant])
        if status == "Fail":
            message += f"\nrerun: {os.environ.get('HARNESS_RERUN', 'python3 -m layers run')} {shlex.quote(name)}"
        print(f"{message}\nharness: {status} {name}", flush=True)
    program.close()


def main(arguments: list[str]) -> None:
    rows = read_rows(Path(__file__).parents[1] / "cases")
    if arguments == ["list"]:
        check_rows(rows)
        print("\n".join(f"{row.name}.{variant}" for row in rows.values() for variant in variants_of(row.case())))
    elif arguments[:1] == ["run"]:
        run(rows, arguments[1:])
    else:
        sys.exit("usage: python3 -m layers list | run NAME...")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except TableError as error:
        sys.exit(f"error: {error}")
