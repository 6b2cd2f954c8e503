"""Subgroup operations in NumPy, beside the GLSL that must give the same. The test and its cases read this."""

import numpy as np

WIDTH, HEIGHT = 14, 14  # a workgroup that leaves its last subgroup short at every size but 4
COUNT = WIDTH * HEIGHT
LAYOUTS = [(4, 4), (8, 8), (16, 16), (32, 32), (64, 64), (128, 128), (32, 16)]
UNDEFINED = 0xDEADBEEF


class Subgroup:
    """One subgroup's active lanes, and their values `v`."""

    def __init__(self, size, number, count, lane, v):
        self.size, self.number, self.count, self.lane, self.v = size, number, count, lane, v

    def only(self, taken, compute):
        """What `compute` gives in a branch that these lanes take, and 0 in the others."""
        result = np.zeros_like(self.v)
        if np.any(taken := np.broadcast_to(taken, self.v.shape)):
            result[taken] = compute(Subgroup(self.size, self.number, self.count, self.lane[taken], self.v[taken]))
        return result

    def read(self, lanes):
        values = dict(zip(self.lane, self.v, strict=True))
        return np.array([values.get(lane, UNDEFINED) for lane in np.broadcast_to(lanes, self.v.shape)])

    def clustered(self, size, combine):
        return np.array([combine(self.v[self.lane // size == lane // size]) for lane in self.lane])

    def folded(self, chosen):
        """A mask of lanes as the shader's `fold` makes one word of it."""
        return sum((2 * (int(lane) // 32) + 1) << int(lane) % 32 for lane in chosen)

    def mask(self, compare):
        lanes = np.arange(self.size)
        return np.array([self.folded(lanes[compare(lanes, lane)]) for lane in self.lane])


def before(values, first):
    return np.array([first, *values[:-1]])


def looped(s):
    turns = s.v % 4
    return sum(s.only((turns > turn) & (s.v % 5 != turn), lambda t: t.v.sum()) * (turn + 1) for turn in range(3))


def odd(s):
    return s.lane[s.v % 2 == 1]


# `v` is a uint below 1000, `lane` and `size` are the built-ins.
BASIC = {
    "gl_SubgroupID * 1000 + lane + gl_NumSubgroups * 1000000": lambda s: s.number * 1000 + s.lane + s.count * 1000000,
    "fold(gl_SubgroupEqMask)": lambda s: s.mask(np.equal),
    "fold(gl_SubgroupGeMask)": lambda s: s.mask(np.greater_equal),
    "fold(gl_SubgroupGtMask)": lambda s: s.mask(np.greater),
    "fold(gl_SubgroupLeMask)": lambda s: s.mask(np.less_equal),
    "fold(gl_SubgroupLtMask)": lambda s: s.mask(np.less),
    "gl_SubgroupEqMask[lane / 32]": lambda s: 1 << s.lane % 32,
    "subgroupElect()": lambda s: s.lane == s.lane[0],
    "subgroupAll(v > 20)": lambda s: all(s.v > 20),
    "subgroupAny(v < 20)": lambda s: any(s.v < 20),
    "subgroupAllEqual(v < 20)": lambda s: len({*(s.v < 20)}) == 1,
    "subgroupBroadcastFirst(v)": lambda s: s.v[0],
    "subgroupBroadcast(v, 3)": lambda s: s.read(3),
    "fold(ballot = subgroupBallot(v % 2 == 1))": lambda s: s.folded(odd(s)),
    "subgroupInverseBallot(ballot)": lambda s: s.v % 2,
    "subgroupBallotBitExtract(ballot, size - 1 - lane)": lambda s: np.isin(s.size - 1 - s.lane, odd(s)),
    "subgroupBallotBitCount(ballot)": lambda s: len(odd(s)),
    "subgroupBallotInclusiveBitCount(ballot)": lambda s: np.cumsum(s.v % 2),
    "subgroupBallotExclusiveBitCount(ballot)": lambda s: np.cumsum(s.v % 2) - s.v % 2,
    "subgroupBallotFindLSB(ballot)": lambda s: min(odd(s), default=UNDEFINED),
    "subgroupBallotFindMSB(ballot)": lambda s: max(odd(s), default=UNDEFINED),
    "subgroupShuffle(v, v % size)": lambda s: s.read(s.v % s.size),
    "subgroupShuffleXor(vec3(0, v, 1), size / 2).y": lambda s: s.read(s.lane ^ s.size // 2),
    "subgroupShuffleUp(int(v), 3)": lambda s: s.read(s.lane - 3),
    "subgroupShuffleDown(v, 1)": lambda s: s.read(s.lane + 1),
    "subgroupQuadSwapDiagonal(v)": lambda s: s.read(s.lane ^ 3),
    "subgroupQuadBroadcast(v, 2)": lambda s: s.read(s.lane & ~3 | 2),
}
ARITHMETIC = {
    "subgroupAdd(v)": lambda s: s.v.sum(),
    "subgroupInclusiveAdd(vec2(1, v)).y": lambda s: s.v.cumsum(),
    "subgroupExclusiveAdd(v)": lambda s: before(s.v.cumsum(), 0),
    "subgroupInclusiveMul(v | 1)": lambda s: (s.v | 1).cumprod(),
    "subgroupMul(v < 50 ? 2.0 : 1.0)": lambda s: 2 ** sum(s.v < 50),
    "subgroupMin(int(v) - 500)": lambda s: s.v.min() - 500,
    "subgroupExclusiveMin(v)": lambda s: before(np.minimum.accumulate(s.v), -1),
    "subgroupMin(float(v))": lambda s: s.v.min(),
    "subgroupInclusiveMax(int(v) - 500)": lambda s: np.maximum.accumulate(s.v) - 500,
    "subgroupMax(v << 22)": lambda s: s.v.max() << 22,
    "subgroupMax(float(v))": lambda s: s.v.max(),
    "subgroupAnd(~(1u << v % 32))": lambda s: np.bitwise_and.reduce(~(1 << s.v % 32)),
    "subgroupOr(1u << v % 32)": lambda s: np.bitwise_or.reduce(1 << s.v % 32),
    "subgroupXor(v)": lambda s: np.bitwise_xor.reduce(s.v),
    "subgroupInclusiveAnd(v > 20)": lambda s: np.logical_and.accumulate(s.v > 20),
    "subgroupOr(bvec2(false, v < 20)).y": lambda s: any(s.v < 20),
    "subgroupXor(v < 500)": lambda s: sum(s.v < 500) % 2,
}
# SwiftShader lacks these, and its own subgroupAllEqual is wrong for a vector.
EXTENDED = {
    "subgroupAllEqual(vec2(1, v < 20))": lambda s: len({*(s.v < 20)}) == 1,
    "subgroupClusteredAdd(v, 2)": lambda s: s.clustered(2, np.sum),
    "size < 16 ? 0 : subgroupClusteredMax(v, 16)": lambda s: s.clustered(16, np.max) * (s.size >= 16),
    "subgroupRotate(v, 3)": lambda s: s.read((s.lane + 3) % s.size),
    "subgroupClusteredRotate(v, 3, 4)": lambda s: s.read(s.lane & ~3 | (s.lane + 3) % 4),
    "subgroupAdd(uint8_t(v))": lambda s: s.v.sum() % 256,
    "subgroupShuffleXor(i16vec2(v), 1).x": lambda s: s.read(s.lane ^ 1),
    "subgroupAdd(uint64_t(v) << 30) >> 31": lambda s: s.v.sum() // 2,
    "subgroupMax(float16_t(v))": lambda s: s.v.max(),
    "subgroupShuffleDown(dvec4(v), 2).w": lambda s: s.read(s.lane + 2),
}
# Each is a function of flow.glsl.
FLOW = {
    "first_subgroup(v)": lambda s: s.only(s.number == 0, lambda t: t.v.sum()),
    "both_branches(v)": lambda s: (
        s.only(s.lane % 2 == 0, lambda t: t.v.sum()) + s.only(s.lane % 2 == 1, lambda t: t.v.max())
    ),
    "halves(v)": lambda s: (
        s.only(s.lane < s.size // 2, lambda t: t.v.sum()) + s.only(s.lane >= s.size // 2, lambda t: t.v.min())
    ),
    "looped(v)": looped,
    "returning(v) + returning(v + 1)": lambda s: (
        s.only(s.v % 3 != 0, lambda t: t.v.sum()) + s.only((s.v + 1) % 3 != 0, lambda t: (t.v + 1).sum())
    ),
    "through_shared(v)": lambda s: s.v[0],
}
# Only the first of the driver's subgroups takes both ways, so here it matters which of them the driver runs first.
ORDER = dict.fromkeys(
    ("lane < 2 ? subgroupAdd(v) : subgroupMax(v)", "lane >= 2 ? subgroupMax(v) : subgroupAdd(v)"),
    lambda s: s.only(s.lane < 2, lambda t: t.v.sum()) + s.only(s.lane >= 2, lambda t: t.v.max()),
)
# This shows that a difference is noticed.
WRONG = {"subgroupAdd(v)": lambda s: s.clustered(8, np.sum)}
SHADERS = {"wrong": WRONG, "basic": BASIC, "arithmetic": ARITHMETIC, "extended": EXTENDED, "flow": FLOW, "order": ORDER}


def inputs():
    """In the second workgroup, those of 1000 and more return at once: single lanes, and a run of whole subgroups."""
    values = np.random.default_rng(1).integers(0, [[1000], [1400]], (2, COUNT))
    values[1, 60:130] = 1000
    return values


def results(shader):
    """By layout, expression, workgroup and invocation."""
    operations = SHADERS[shader].values()
    table = np.full((len(LAYOUTS), len(operations), 2, COUNT), UNDEFINED)
    for rows, (size, filled) in zip(table, LAYOUTS, strict=True):
        for group, values in enumerate(inputs()):
            for first in range(0, COUNT, filled):
                lanes = np.flatnonzero(values[first : first + filled] < 1000)
                subgroup = Subgroup(size, first // filled, -(-COUNT // filled), lanes, values[first + lanes])
                for row, operation in zip(rows, operations if len(lanes) else (), strict=False):
                    row[group, first + lanes] = operation(subgroup)
    return table.astype(np.uint32).ravel()
