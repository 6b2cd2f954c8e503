"""A case's samplers, and whether each suits the images that it samples."""

from collections.abc import Mapping

from ..module.tables.grammar import Dim
from ..protocol.kernels import Case, SamplerSpec
from ..vk.images import Sampling
from .content import Content
from .scope import CaseError, Scope

Samplings = Mapping[SamplerSpec, Sampling]


def make_samplings(case: Case, scope: Scope, contents: Mapping[str, Content]) -> Samplings:
    specs = [SamplerSpec(), *case.samplers.values(), *(each.sampler for each in case.arrays.values() if each.sampler)]
    samplings = {spec: _sampling(spec, scope) for spec in specs}
    for name, content in contents.items():
        for use in content.uses:
            for sampling in map(samplings.__getitem__, use.samplers):
                if sampling.linear and content.initial.dtype.kind != "f":
                    raise CaseError(f"{name} holds integers, which no sampler can filter linearly")
                flat = use.image and use.image.dim in (Dim.Dim1D, Dim.Dim2D) and not use.image.arrayed
                if sampling.unnormalized and (content.levels or not flat):
                    raise CaseError(f"an `unnormalized` sampler takes a 1D or 2D image of one level, unlike {name}")
    return samplings


def _sampling(spec: SamplerSpec, scope: Scope) -> Sampling:
    made = Sampling(
        filter=scope.word("filter", spec.filter),
        mipmap=scope.word("mipmap", spec.mipmap),
        address=tuple(scope.word("address", each) for each in spec.address),
        border=scope.word("border", spec.border),
        compare=spec.compare and scope.word("compare", spec.compare),
        unnormalized=spec.unnormalized,
    )
    if made.unnormalized and (made.compare or made.mipmap == "linear" or {"repeat", "mirror"} & set(made.address)):
        raise CaseError("an `unnormalized` sampler has no `compare` or `mipmap`, and its `address` is clamp or border")
    return made
