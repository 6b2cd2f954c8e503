"""SPIR-V's opcodes and enumerants.

Written by scripts/generate-spirv-tables from spirv.core.grammar.json of SPIR-V 1.6, revision 7. Do not edit it by hand.
That file is copyright The Khronos Group Inc., under the licence MIT.
"""

# ruff: noqa: E702
# fmt: off

from enum import IntEnum

HAS_TYPE = frozenset((
    1, 12, 41, 42, 43, 44, 45, 46, 48, 49, 50, 51, 52, 54, 55, 57, 59, 60, 61, 65, 66, 67, 68, 69, 70, 77, 78, 79, 80,
    81, 82, 83, 84, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 100, 101, 102, 103, 104, 105, 106, 107, 109,
    110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 126, 127, 128, 129, 130, 131, 132, 133,
    134, 135, 136, 137, 138, 139, 140, 141, 142, 143, 144, 145, 146, 147, 148, 149, 150, 151, 152, 154, 155, 156, 157,
    158, 159, 160, 161, 162, 163, 164, 165, 166, 167, 168, 169, 170, 171, 172, 173, 174, 175, 176, 177, 178, 179, 180,
    181, 182, 183, 184, 185, 186, 187, 188, 189, 190, 191, 194, 195, 196, 197, 198, 199, 200, 201, 202, 203, 204, 205,
    207, 208, 209, 210, 211, 212, 213, 214, 215, 227, 229, 230, 231, 232, 233, 234, 235, 236, 237, 238, 239, 240, 241,
    242, 245, 259, 261, 262, 263, 264, 265, 266, 267, 268, 269, 270, 271, 274, 275, 276, 277, 278, 279, 282, 283, 284,
    285, 286, 291, 292, 293, 294, 295, 296, 299, 300, 303, 304, 305, 306, 307, 308, 309, 310, 311, 312, 313, 314, 315,
    316, 318, 320, 321, 323, 324, 325, 326, 328, 333, 334, 335, 336, 337, 338, 339, 340, 341, 342, 343, 344, 345, 346,
    347, 348, 349, 350, 351, 352, 353, 354, 355, 356, 357, 358, 359, 360, 361, 362, 363, 364, 365, 366, 400, 401, 402,
    403, 4160, 4161, 4162, 4164, 4166, 4181, 4183, 4184, 4195, 4418, 4419, 4420, 4421, 4422, 4423, 4424, 4425, 4427,
    4428, 4429, 4430, 4431, 4432, 4433, 4434, 4447, 4450, 4451, 4452, 4453, 4454, 4455, 4457, 4459, 4460, 4461, 4462,
    4463, 4477, 4479, 4480, 4481, 4482, 4483, 4497, 4500, 4501, 4502, 4503, 4505, 4540, 4541, 4542, 4545, 5000, 5001,
    5002, 5003, 5004, 5005, 5006, 5007, 5011, 5012, 5056, 5074, 5078, 5090, 5101, 5110, 5111, 5119, 5126, 5129, 5147,
    5148, 5158, 5159, 5252, 5253, 5254, 5255, 5257, 5258, 5265, 5267, 5268, 5269, 5270, 5271, 5272, 5273, 5274, 5275,
    5276, 5277, 5278, 5283, 5289, 5292, 5293, 5296, 5300, 5301, 5302, 5307, 5308, 5320, 5322, 5323, 5324, 5325, 5326,
    5327, 5328, 5329, 5330, 5331, 5332, 5333, 5334, 5340, 5345, 5346, 5347, 5348, 5349, 5350, 5351, 5352, 5359, 5361,
    5362, 5363, 5366, 5367, 5369, 5372, 5373, 5374, 5375, 5376, 5377, 5378, 5379, 5381, 5382, 5384, 5390, 5391, 5392,
    5393, 5394, 5395, 5396, 5398, 5427, 5428, 5429, 5430, 5431, 5432, 5433, 5434, 5435, 5436, 5437, 5438, 5439, 5571,
    5572, 5573, 5574, 5575, 5577, 5580, 5585, 5586, 5587, 5588, 5589, 5590, 5591, 5592, 5593, 5594, 5595, 5596, 5597,
    5598, 5600, 5601, 5610, 5611, 5614, 5615, 5631, 5699, 5713, 5714, 5715, 5716, 5717, 5718, 5719, 5720, 5721, 5722,
    5723, 5724, 5725, 5726, 5727, 5728, 5729, 5730, 5731, 5732, 5733, 5734, 5735, 5736, 5737, 5738, 5739, 5740, 5741,
    5742, 5743, 5744, 5745, 5746, 5747, 5748, 5749, 5750, 5751, 5752, 5753, 5754, 5755, 5756, 5757, 5758, 5759, 5760,
    5761, 5762, 5763, 5764, 5765, 5766, 5767, 5768, 5769, 5770, 5771, 5772, 5773, 5774, 5775, 5776, 5777, 5778, 5779,
    5780, 5781, 5782, 5783, 5784, 5785, 5786, 5787, 5788, 5789, 5790, 5791, 5792, 5793, 5794, 5795, 5796, 5797, 5798,
    5799, 5800, 5801, 5802, 5803, 5804, 5805, 5806, 5807, 5808, 5809, 5810, 5811, 5812, 5813, 5814, 5815, 5816, 5818,
    5819, 5840, 5841, 5842, 5843, 5846, 5847, 5848, 5849, 5850, 5851, 5852, 5853, 5854, 5855, 5856, 5857, 5858, 5859,
    5860, 5861, 5862, 5863, 5864, 5865, 5866, 5867, 5868, 5869, 5870, 5871, 5872, 5873, 5874, 5875, 5876, 5877, 5878,
    5879, 5880, 5881, 5882, 5923, 5924, 5925, 5926, 5927, 5928, 5929, 5930, 5931, 5932, 5933, 5934, 5938, 5949, 6016,
    6017, 6018, 6019, 6020, 6021, 6022, 6023, 6024, 6025, 6026, 6027, 6028, 6029, 6030, 6031, 6032, 6035, 6116, 6117,
    6145, 6163, 6165, 6237, 6242, 6244, 6251, 6252, 6253, 6254, 6258, 6401, 6402, 6403, 6404, 6405, 6406, 6407, 6408,
    6426, 6428, 6529, 6530, 6531, 6916, 6917, 6918,
))

HAS_RESULT = frozenset((
    1, 7, 11, 12, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 41, 42, 43, 44, 45,
    46, 48, 49, 50, 51, 52, 54, 55, 57, 59, 60, 61, 65, 66, 67, 68, 69, 70, 73, 77, 78, 79, 80, 81, 82, 83, 84, 86, 87,
    88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 100, 101, 102, 103, 104, 105, 106, 107, 109, 110, 111, 112, 113, 114,
    115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 126, 127, 128, 129, 130, 131, 132, 133, 134, 135, 136, 137, 138,
    139, 140, 141, 142, 143, 144, 145, 146, 147, 148, 149, 150, 151, 152, 154, 155, 156, 157, 158, 159, 160, 161, 162,
    163, 164, 165, 166, 167, 168, 169, 170, 171, 172, 173, 174, 175, 176, 177, 178, 179, 180, 181, 182, 183, 184, 185,
    186, 187, 188, 189, 190, 191, 194, 195, 196, 197, 198, 199, 200, 201, 202, 203, 204, 205, 207, 208, 209, 210, 211,
    212, 213, 214, 215, 227, 229, 230, 231, 232, 233, 234, 235, 236, 237, 238, 239, 240, 241, 242, 245, 248, 259, 261,
    262, 263, 264, 265, 266, 267, 268, 269, 270, 271, 274, 275, 276, 277, 278, 279, 282, 283, 284, 285, 286, 291, 292,
    293, 294, 295, 296, 299, 300, 303, 304, 305, 306, 307, 308, 309, 310, 311, 312, 313, 314, 315, 316, 318, 320, 321,
    322, 323, 324, 325, 326, 327, 328, 333, 334, 335, 336, 337, 338, 339, 340, 341, 342, 343, 344, 345, 346, 347, 348,
    349, 350, 351, 352, 353, 354, 355, 356, 357, 358, 359, 360, 361, 362, 363, 364, 365, 366, 400, 401, 402, 403, 4160,
    4161, 4162, 4163, 4164, 4166, 4181, 4183, 4184, 4190, 4195, 4417, 4418, 4419, 4420, 4421, 4422, 4423, 4424, 4425,
    4427, 4428, 4429, 4430, 4431, 4432, 4433, 4434, 4447, 4450, 4451, 4452, 4453, 4454, 4455, 4456, 4457, 4459, 4460,
    4461, 4462, 4463, 4472, 4477, 4479, 4480, 4481, 4482, 4483, 4497, 4500, 4501, 4502, 4503, 4505, 4540, 4541, 4542,
    4545, 5000, 5001, 5002, 5003, 5004, 5005, 5006, 5007, 5011, 5012, 5056, 5074, 5076, 5078, 5090, 5101, 5103, 5104,
    5110, 5111, 5115, 5119, 5126, 5129, 5147, 5148, 5158, 5159, 5252, 5253, 5254, 5255, 5257, 5258, 5265, 5267, 5268,
    5269, 5270, 5271, 5272, 5273, 5274, 5275, 5276, 5277, 5278, 5281, 5283, 5288, 5289, 5292, 5293, 5296, 5300, 5301,
    5302, 5307, 5308, 5313, 5320, 5322, 5323, 5324, 5325, 5326, 5327, 5328, 5329, 5330, 5331, 5332, 5333, 5334, 5340,
    5341, 5345, 5346, 5347, 5348, 5349, 5350, 5351, 5352, 5358, 5359, 5361, 5362, 5363, 5366, 5367, 5369, 5370, 5371,
    5372, 5373, 5374, 5375, 5376, 5377, 5378, 5379, 5381, 5382, 5384, 5390, 5391, 5392, 5393, 5394, 5395, 5396, 5398,
    5427, 5428, 5429, 5430, 5431, 5432, 5433, 5434, 5435, 5436, 5437, 5438, 5439, 5571, 5572, 5573, 5574, 5575, 5577,
    5580, 5585, 5586, 5587, 5588, 5589, 5590, 5591, 5592, 5593, 5594, 5595, 5596, 5597, 5598, 5600, 5601, 5609, 5610,
    5611, 5614, 5615, 5631, 5699, 5700, 5701, 5702, 5703, 5704, 5705, 5706, 5707, 5708, 5709, 5710, 5711, 5712, 5713,
    5714, 5715, 5716, 5717, 5718, 5719, 5720, 5721, 5722, 5723, 5724, 5725, 5726, 5727, 5728, 5729, 5730, 5731, 5732,
    5733, 5734, 5735, 5736, 5737, 5738, 5739, 5740, 5741, 5742, 5743, 5744, 5745, 5746, 5747, 5748, 5749, 5750, 5751,
    5752, 5753, 5754, 5755, 5756, 5757, 5758, 5759, 5760, 5761, 5762, 5763, 5764, 5765, 5766, 5767, 5768, 5769, 5770,
    5771, 5772, 5773, 5774, 5775, 5776, 5777, 5778, 5779, 5780, 5781, 5782, 5783, 5784, 5785, 5786, 5787, 5788, 5789,
    5790, 5791, 5792, 5793, 5794, 5795, 5796, 5797, 5798, 5799, 5800, 5801, 5802, 5803, 5804, 5805, 5806, 5807, 5808,
    5809, 5810, 5811, 5812, 5813, 5814, 5815, 5816, 5818, 5819, 5840, 5841, 5842, 5843, 5846, 5847, 5848, 5849, 5850,
    5851, 5852, 5853, 5854, 5855, 5856, 5857, 5858, 5859, 5860, 5861, 5862, 5863, 5864, 5865, 5866, 5867, 5868, 5869,
    5870, 5871, 5872, 5873, 5874, 5875, 5876, 5877, 5878, 5879, 5880, 5881, 5882, 5911, 5912, 5913, 5923, 5924, 5925,
    5926, 5927, 5928, 5929, 5930, 5931, 5932, 5933, 5934, 5938, 5949, 6016, 6017, 6018, 6019, 6020, 6021, 6022, 6023,
    6024, 6025, 6026, 6027, 6028, 6029, 6030, 6031, 6032, 6035, 6086, 6116, 6117, 6145, 6163, 6165, 6199, 6237, 6242,
    6244, 6251, 6252, 6253, 6254, 6258, 6401, 6402, 6403, 6404, 6405, 6406, 6407, 6408, 6426, 6428, 6529, 6530, 6531,
    6916, 6917, 6918,
))


class Op(IntEnum):
    Nop = 0; Undef = 1; SourceContinued = 2; Source = 3; SourceExtension = 4; Name = 5; MemberName = 6; String = 7
    Line = 8; Extension = 10; ExtInstImport = 11; ExtInst = 12; MemoryModel = 14; EntryPoint = 15; ExecutionMode = 16
    Capability = 17; TypeVoid = 19; TypeBool = 20; TypeInt = 21; TypeFloat = 22; TypeVector = 23; TypeMatrix = 24
    TypeImage = 25; TypeSampler = 26; TypeSampledImage = 27; TypeArray = 28; TypeRuntimeArray = 29; TypeStruct = 30
    TypeOpaque = 31; TypePointer = 32; TypeFunction = 33; TypeEvent = 34; TypeDeviceEvent = 35; TypeReserveId = 36
    TypeQueue = 37; TypePipe = 38; TypeForwardPointer = 39; ConstantTrue = 41; ConstantFalse = 42; Constant = 43
    ConstantComposite = 44; ConstantSampler = 45; ConstantNull = 46; SpecConstantTrue = 48; SpecConstantFalse = 49
    SpecConstant = 50; SpecConstantComposite = 51; SpecConstantOp = 52; Function = 54; FunctionParameter = 55
    FunctionEnd = 56; FunctionCall = 57; Variable = 59; ImageTexelPointer = 60; Load = 61; Store = 62; CopyMemory = 63
    CopyMemorySized = 64; AccessChain = 65; InBoundsAccessChain = 66; PtrAccessChain = 67; ArrayLength = 68
    GenericPtrMemSemantics = 69; InBoundsPtrAccessChain = 70; Decorate = 71; MemberDecorate = 72; DecorationGroup = 73
    GroupDecorate = 74; GroupMemberDecorate = 75; VectorExtractDynamic = 77; VectorInsertDynamic = 78
    VectorShuffle = 79; CompositeConstruct = 80; CompositeExtract = 81; CompositeInsert = 82; CopyObject = 83
    Transpose = 84; SampledImage = 86; ImageSampleImplicitLod = 87; ImageSampleExplicitLod = 88
    ImageSampleDrefImplicitLod = 89; ImageSampleDrefExplicitLod = 90; ImageSampleProjImplicitLod = 91
    ImageSampleProjExplicitLod = 92; ImageSampleProjDrefImplicitLod = 93; ImageSampleProjDrefExplicitLod = 94
    ImageFetch = 95; ImageGather = 96; ImageDrefGather = 97; ImageRead = 98; ImageWrite = 99; Image = 100
    ImageQueryFormat = 101; ImageQueryOrder = 102; ImageQuerySizeLod = 103; ImageQuerySize = 104; ImageQueryLod = 105
    ImageQueryLevels = 106; ImageQuerySamples = 107; ConvertFToU = 109; ConvertFToS = 110; ConvertSToF = 111
    ConvertUToF = 112; UConvert = 113; SConvert = 114; FConvert = 115; QuantizeToF16 = 116; ConvertPtrToU = 117
    SatConvertSToU = 118; SatConvertUToS = 119; ConvertUToPtr = 120; PtrCastToGeneric = 121; GenericCastToPtr = 122
    GenericCastToPtrExplicit = 123; Bitcast = 124; SNegate = 126; FNegate = 127; IAdd = 128; FAdd = 129; ISub = 130
    FSub = 131; IMul = 132; FMul = 133; UDiv = 134; SDiv = 135; FDiv = 136; UMod = 137; SRem = 138; SMod = 139
    FRem = 140; FMod = 141; VectorTimesScalar = 142; MatrixTimesScalar = 143; VectorTimesMatrix = 144
    MatrixTimesVector = 145; MatrixTimesMatrix = 146; OuterProduct = 147; Dot = 148; IAddCarry = 149; ISubBorrow = 150
    UMulExtended = 151; SMulExtended = 152; Any = 154; All = 155; IsNan = 156; IsInf = 157; IsFinite = 158
    IsNormal = 159; SignBitSet = 160; LessOrGreater = 161; Ordered = 162; Unordered = 163; LogicalEqual = 164
    LogicalNotEqual = 165; LogicalOr = 166; LogicalAnd = 167; LogicalNot = 168; Select = 169; IEqual = 170
    INotEqual = 171; UGreaterThan = 172; SGreaterThan = 173; UGreaterThanEqual = 174; SGreaterThanEqual = 175
    ULessThan = 176; SLessThan = 177; ULessThanEqual = 178; SLessThanEqual = 179; FOrdEqual = 180; FUnordEqual = 181
    FOrdNotEqual = 182; FUnordNotEqual = 183; FOrdLessThan = 184; FUnordLessThan = 185; FOrdGreaterThan = 186
    FUnordGreaterThan = 187; FOrdLessThanEqual = 188; FUnordLessThanEqual = 189; FOrdGreaterThanEqual = 190
    FUnordGreaterThanEqual = 191; ShiftRightLogical = 194; ShiftRightArithmetic = 195; ShiftLeftLogical = 196
    BitwiseOr = 197; BitwiseXor = 198; BitwiseAnd = 199; Not = 200; BitFieldInsert = 201; BitFieldSExtract = 202
    BitFieldUExtract = 203; BitReverse = 204; BitCount = 205; DPdx = 207; DPdy = 208; Fwidth = 209; DPdxFine = 210
    DPdyFine = 211; FwidthFine = 212; DPdxCoarse = 213; DPdyCoarse = 214; FwidthCoarse = 215; EmitVertex = 218
    EndPrimitive = 219; EmitStreamVertex = 220; EndStreamPrimitive = 221; ControlBarrier = 224; MemoryBarrier = 225
    AtomicLoad = 227; AtomicStore = 228; AtomicExchange = 229; AtomicCompareExchange = 230
    AtomicCompareExchangeWeak = 231; AtomicIIncrement = 232; AtomicIDecrement = 233; AtomicIAdd = 234; AtomicISub = 235
    AtomicSMin = 236; AtomicUMin = 237; AtomicSMax = 238; AtomicUMax = 239; AtomicAnd = 240; AtomicOr = 241
    AtomicXor = 242; Phi = 245; LoopMerge = 246; SelectionMerge = 247; Label = 248; Branch = 249
    BranchConditional = 250; Switch = 251; Kill = 252; Return = 253; ReturnValue = 254; Unreachable = 255
    LifetimeStart = 256; LifetimeStop = 257; GroupAsyncCopy = 259; GroupWaitEvents = 260; GroupAll = 261
    GroupAny = 262; GroupBroadcast = 263; GroupIAdd = 264; GroupFAdd = 265; GroupFMin = 266; GroupUMin = 267
    GroupSMin = 268; GroupFMax = 269; GroupUMax = 270; GroupSMax = 271; ReadPipe = 274; WritePipe = 275
    ReservedReadPipe = 276; ReservedWritePipe = 277; ReserveReadPipePackets = 278; ReserveWritePipePackets = 279
    CommitReadPipe = 280; CommitWritePipe = 281; IsValidReserveId = 282; GetNumPipePackets = 283
    GetMaxPipePackets = 284; GroupReserveReadPipePackets = 285; GroupReserveWritePipePackets = 286
    GroupCommitReadPipe = 287; GroupCommitWritePipe = 288; EnqueueMarker = 291; EnqueueKernel = 292
    GetKernelNDrangeSubGroupCount = 293; GetKernelNDrangeMaxSubGroupSize = 294; GetKernelWorkGroupSize = 295
    GetKernelPreferredWorkGroupSizeMultiple = 296; RetainEvent = 297; ReleaseEvent = 298; CreateUserEvent = 299
    IsValidEvent = 300; SetUserEventStatus = 301; CaptureEventProfilingInfo = 302; GetDefaultQueue = 303
    BuildNDRange = 304; ImageSparseSampleImplicitLod = 305; ImageSparseSampleExplicitLod = 306
    ImageSparseSampleDrefImplicitLod = 307; ImageSparseSampleDrefExplicitLod = 308
    ImageSparseSampleProjImplicitLod = 309; ImageSparseSampleProjExplicitLod = 310
    ImageSparseSampleProjDrefImplicitLod = 311; ImageSparseSampleProjDrefExplicitLod = 312; ImageSparseFetch = 313
    ImageSparseGather = 314; ImageSparseDrefGather = 315; ImageSparseTexelsResident = 316; NoLine = 317
    AtomicFlagTestAndSet = 318; AtomicFlagClear = 319; ImageSparseRead = 320; SizeOf = 321; TypePipeStorage = 322
    ConstantPipeStorage = 323; CreatePipeFromPipeStorage = 324; GetKernelLocalSizeForSubgroupCount = 325
    GetKernelMaxNumSubgroups = 326; TypeNamedBarrier = 327; NamedBarrierInitialize = 328; MemoryNamedBarrier = 329
    ModuleProcessed = 330; ExecutionModeId = 331; DecorateId = 332; GroupNonUniformElect = 333
    GroupNonUniformAll = 334; GroupNonUniformAny = 335; GroupNonUniformAllEqual = 336; GroupNonUniformBroadcast = 337
    GroupNonUniformBroadcastFirst = 338; GroupNonUniformBallot = 339; GroupNonUniformInverseBallot = 340
    GroupNonUniformBallotBitExtract = 341; GroupNonUniformBallotBitCount = 342; GroupNonUniformBallotFindLSB = 343
    GroupNonUniformBallotFindMSB = 344; GroupNonUniformShuffle = 345; GroupNonUniformShuffleXor = 346
    GroupNonUniformShuffleUp = 347; GroupNonUniformShuffleDown = 348; GroupNonUniformIAdd = 349
    GroupNonUniformFAdd = 350; GroupNonUniformIMul = 351; GroupNonUniformFMul = 352; GroupNonUniformSMin = 353
    GroupNonUniformUMin = 354; GroupNonUniformFMin = 355; GroupNonUniformSMax = 356; GroupNonUniformUMax = 357
    GroupNonUniformFMax = 358; GroupNonUniformBitwiseAnd = 359; GroupNonUniformBitwiseOr = 360
    GroupNonUniformBitwiseXor = 361; GroupNonUniformLogicalAnd = 362; GroupNonUniformLogicalOr = 363
    GroupNonUniformLogicalXor = 364; GroupNonUniformQuadBroadcast = 365; GroupNonUniformQuadSwap = 366
    CopyLogical = 400; PtrEqual = 401; PtrNotEqual = 402; PtrDiff = 403; ColorAttachmentReadEXT = 4160
    DepthAttachmentReadEXT = 4161; StencilAttachmentReadEXT = 4162; TypeTensorARM = 4163; TensorReadARM = 4164
    TensorWriteARM = 4165; TensorQuerySizeARM = 4166; GraphConstantARM = 4181; GraphEntryPointARM = 4182
    GraphARM = 4183; GraphInputARM = 4184; GraphSetOutputARM = 4185; GraphEndARM = 4186; TypeGraphARM = 4190
    BitcastExtractEXT = 4195; TerminateInvocation = 4416; TypeUntypedPointerKHR = 4417; UntypedVariableKHR = 4418
    UntypedAccessChainKHR = 4419; UntypedInBoundsAccessChainKHR = 4420; SubgroupBallotKHR = 4421
    SubgroupFirstInvocationKHR = 4422; UntypedPtrAccessChainKHR = 4423; UntypedInBoundsPtrAccessChainKHR = 4424
    UntypedArrayLengthKHR = 4425; UntypedPrefetchKHR = 4426; FmaKHR = 4427; SubgroupAllKHR = 4428
    SubgroupAnyKHR = 4429; SubgroupAllEqualKHR = 4430; GroupNonUniformRotateKHR = 4431
    SubgroupReadInvocationKHR = 4432; ExtInstWithForwardRefsKHR = 4433; UntypedGroupAsyncCopyKHR = 4434
    TraceRayKHR = 4445; ExecuteCallableKHR = 4446; ConvertUToAccelerationStructureKHR = 4447
    IgnoreIntersectionKHR = 4448; TerminateRayKHR = 4449; SDot = 4450; UDot = 4451; SUDot = 4452; SDotAccSat = 4453
    UDotAccSat = 4454; SUDotAccSat = 4455; TypeCooperativeMatrixKHR = 4456; CooperativeMatrixLoadKHR = 4457
    CooperativeMatrixStoreKHR = 4458; CooperativeMatrixMulAddKHR = 4459; CooperativeMatrixLengthKHR = 4460
    ConstantCompositeReplicateEXT = 4461; SpecConstantCompositeReplicateEXT = 4462
    CompositeConstructReplicateEXT = 4463; TypeRayQueryKHR = 4472; RayQueryInitializeKHR = 4473
    RayQueryTerminateKHR = 4474; RayQueryGenerateIntersectionKHR = 4475; RayQueryConfirmIntersectionKHR = 4476
    RayQueryProceedKHR = 4477; RayQueryGetIntersectionTypeKHR = 4479; ImageSampleWeightedQCOM = 4480
    ImageBoxFilterQCOM = 4481; ImageBlockMatchSSDQCOM = 4482; ImageBlockMatchSADQCOM = 4483; BitCastArrayQCOM = 4497
    ImageBlockMatchWindowSSDQCOM = 4500; ImageBlockMatchWindowSADQCOM = 4501; ImageBlockMatchGatherSSDQCOM = 4502
    ImageBlockMatchGatherSADQCOM = 4503; BFloat16MulAddQCOM = 4505; CompositeConstructCoopMatQCOM = 4540
    CompositeExtractCoopMatQCOM = 4541; ExtractSubArrayQCOM = 4542; ImageGatherQCOM = 4545
    GroupIAddNonUniformAMD = 5000; GroupFAddNonUniformAMD = 5001; GroupFMinNonUniformAMD = 5002
    GroupUMinNonUniformAMD = 5003; GroupSMinNonUniformAMD = 5004; GroupFMaxNonUniformAMD = 5005
    GroupUMaxNonUniformAMD = 5006; GroupSMaxNonUniformAMD = 5007; FragmentMaskFetchAMD = 5011; FragmentFetchAMD = 5012
    ReadClockKHR = 5056; AllocateNodePayloadsAMDX = 5074; EnqueueNodePayloadsAMDX = 5075
    TypeNodePayloadArrayAMDX = 5076; FinishWritingNodePayloadAMDX = 5078; NodePayloadArrayLengthAMDX = 5090
    IsNodePayloadValidAMDX = 5101; ConstantStringAMDX = 5103; SpecConstantStringAMDX = 5104
    GroupNonUniformQuadAllKHR = 5110; GroupNonUniformQuadAnyKHR = 5111; TypeBufferEXT = 5115; BufferPointerEXT = 5119
    AbortKHR = 5121; UntypedImageTexelPointerEXT = 5126; MemberDecorateIdEXT = 5127; ConstantSizeOfEXT = 5129
    ConstantDataKHR = 5147; SpecConstantDataKHR = 5148; PoisonKHR = 5158; FreezeKHR = 5159
    HitObjectRecordHitMotionNV = 5249; HitObjectRecordHitWithIndexMotionNV = 5250; HitObjectRecordMissMotionNV = 5251
    HitObjectGetWorldToObjectNV = 5252; HitObjectGetObjectToWorldNV = 5253; HitObjectGetObjectRayDirectionNV = 5254
    HitObjectGetObjectRayOriginNV = 5255; HitObjectTraceRayMotionNV = 5256
    HitObjectGetShaderRecordBufferHandleNV = 5257; HitObjectGetShaderBindingTableRecordIndexNV = 5258
    HitObjectRecordEmptyNV = 5259; HitObjectTraceRayNV = 5260; HitObjectRecordHitNV = 5261
    HitObjectRecordHitWithIndexNV = 5262; HitObjectRecordMissNV = 5263; HitObjectExecuteShaderNV = 5264
    HitObjectGetCurrentTimeNV = 5265; HitObjectGetAttributesNV = 5266; HitObjectGetHitKindNV = 5267
    HitObjectGetPrimitiveIndexNV = 5268; HitObjectGetGeometryIndexNV = 5269; HitObjectGetInstanceIdNV = 5270
    HitObjectGetInstanceCustomIndexNV = 5271; HitObjectGetWorldRayDirectionNV = 5272
    HitObjectGetWorldRayOriginNV = 5273; HitObjectGetRayTMaxNV = 5274; HitObjectGetRayTMinNV = 5275
    HitObjectIsEmptyNV = 5276; HitObjectIsHitNV = 5277; HitObjectIsMissNV = 5278; ReorderThreadWithHitObjectNV = 5279
    ReorderThreadWithHintNV = 5280; TypeHitObjectNV = 5281; ImageSampleFootprintNV = 5283; TypeVectorIdEXT = 5288
    CooperativeVectorMatrixMulNV = 5289; CooperativeVectorOuterProductAccumulateNV = 5290
    CooperativeVectorReduceSumAccumulateNV = 5291; CooperativeVectorMatrixMulAddNV = 5292
    CooperativeMatrixConvertUseEXT = 5293; EmitMeshTasksEXT = 5294; SetMeshOutputsEXT = 5295
    GroupNonUniformPartitionEXT = 5296; WritePackedPrimitiveIndices4x8NV = 5299
    FetchMicroTriangleVertexPositionNV = 5300; FetchMicroTriangleVertexBarycentricNV = 5301
    CooperativeVectorLoadNV = 5302; CooperativeVectorStoreNV = 5303; HitObjectRecordFromQueryEXT = 5304
    HitObjectRecordMissEXT = 5305; HitObjectRecordMissMotionEXT = 5306
    HitObjectGetIntersectionTriangleVertexPositionsEXT = 5307; HitObjectGetRayFlagsEXT = 5308
    HitObjectSetShaderBindingTableRecordIndexEXT = 5309; HitObjectReorderExecuteShaderEXT = 5310
    HitObjectTraceReorderExecuteEXT = 5311; HitObjectTraceMotionReorderExecuteEXT = 5312; TypeHitObjectEXT = 5313
    ReorderThreadWithHintEXT = 5314; ReorderThreadWithHitObjectEXT = 5315; HitObjectTraceRayEXT = 5316
    HitObjectTraceRayMotionEXT = 5317; HitObjectRecordEmptyEXT = 5318; HitObjectExecuteShaderEXT = 5319
    HitObjectGetCurrentTimeEXT = 5320; HitObjectGetAttributesEXT = 5321; HitObjectGetHitKindEXT = 5322
    HitObjectGetPrimitiveIndexEXT = 5323; HitObjectGetGeometryIndexEXT = 5324; HitObjectGetInstanceIdEXT = 5325
    HitObjectGetInstanceCustomIndexEXT = 5326; HitObjectGetObjectRayOriginEXT = 5327
    HitObjectGetObjectRayDirectionEXT = 5328; HitObjectGetWorldRayDirectionEXT = 5329
    HitObjectGetWorldRayOriginEXT = 5330; HitObjectGetObjectToWorldEXT = 5331; HitObjectGetWorldToObjectEXT = 5332
    HitObjectGetRayTMaxEXT = 5333; ReportIntersectionKHR = 5334; IgnoreIntersectionNV = 5335; TerminateRayNV = 5336
    TraceNV = 5337; TraceMotionNV = 5338; TraceRayMotionNV = 5339
    RayQueryGetIntersectionTriangleVertexPositionsKHR = 5340; TypeAccelerationStructureKHR = 5341
    ExecuteCallableNV = 5344; RayQueryGetIntersectionClusterIdNV = 5345; HitObjectGetClusterIdNV = 5346
    HitObjectGetRayTMinEXT = 5347; HitObjectGetShaderBindingTableRecordIndexEXT = 5348
    HitObjectGetShaderRecordBufferHandleEXT = 5349; HitObjectIsEmptyEXT = 5350; HitObjectIsHitEXT = 5351
    HitObjectIsMissEXT = 5352; TypeCooperativeMatrixNV = 5358; CooperativeMatrixLoadNV = 5359
    CooperativeMatrixStoreNV = 5360; CooperativeMatrixMulAddNV = 5361; CooperativeMatrixLengthNV = 5362
    CooperativeMatrixGetCoordinateEXT = 5363; BeginInvocationInterlockEXT = 5364; EndInvocationInterlockEXT = 5365
    CooperativeMatrixReduceEXT = 5366; CooperativeMatrixLoadTensorNV = 5367; CooperativeMatrixStoreTensorNV = 5368
    CooperativeMatrixPerElementOpEXT = 5369; TypeTensorLayoutNV = 5370; TypeTensorViewNV = 5371
    CreateTensorLayoutNV = 5372; TensorLayoutSetDimensionNV = 5373; TensorLayoutSetStrideNV = 5374
    TensorLayoutSliceNV = 5375; TensorLayoutSetClampValueNV = 5376; CreateTensorViewNV = 5377
    TensorViewSetDimensionNV = 5378; TensorViewSetStrideNV = 5379; DemoteToHelperInvocation = 5380
    IsHelperInvocationEXT = 5381; TensorViewSetClipNV = 5382; TensorLayoutSetBlockSizeNV = 5384
    CooperativeMatrixTransposeNV = 5390; ConvertUToImageNV = 5391; ConvertUToSamplerNV = 5392; ConvertImageToUNV = 5393
    ConvertSamplerToUNV = 5394; ConvertUToSampledImageNV = 5395; ConvertSampledImageToUNV = 5396
    SamplerImageAddressingModeNV = 5397; RawAccessChainNV = 5398; RayQueryGetIntersectionSpherePositionNV = 5427
    RayQueryGetIntersectionSphereRadiusNV = 5428; RayQueryGetIntersectionLSSPositionsNV = 5429
    RayQueryGetIntersectionLSSRadiiNV = 5430; RayQueryGetIntersectionLSSHitValueNV = 5431
    HitObjectGetSpherePositionNV = 5432; HitObjectGetSphereRadiusNV = 5433; HitObjectGetLSSPositionsNV = 5434
    HitObjectGetLSSRadiiNV = 5435; HitObjectIsSphereHitNV = 5436; HitObjectIsLSSHitNV = 5437
    RayQueryIsSphereHitNV = 5438; RayQueryIsLSSHitNV = 5439; SubgroupShuffleINTEL = 5571
    SubgroupShuffleDownINTEL = 5572; SubgroupShuffleUpINTEL = 5573; SubgroupShuffleXorINTEL = 5574
    SubgroupBlockReadINTEL = 5575; SubgroupBlockWriteINTEL = 5576; SubgroupImageBlockReadINTEL = 5577
    SubgroupImageBlockWriteINTEL = 5578; SubgroupImageMediaBlockReadINTEL = 5580
    SubgroupImageMediaBlockWriteINTEL = 5581; UCountLeadingZerosINTEL = 5585; UCountTrailingZerosINTEL = 5586
    AbsISubINTEL = 5587; AbsUSubINTEL = 5588; IAddSatINTEL = 5589; UAddSatINTEL = 5590; IAverageINTEL = 5591
    UAverageINTEL = 5592; IAverageRoundedINTEL = 5593; UAverageRoundedINTEL = 5594; ISubSatINTEL = 5595
    USubSatINTEL = 5596; IMul32x16INTEL = 5597; UMul32x16INTEL = 5598; ConstantFunctionPointerINTEL = 5600
    FunctionPointerCallINTEL = 5601; AsmTargetINTEL = 5609; AsmINTEL = 5610; AsmCallINTEL = 5611; AtomicFMinEXT = 5614
    AtomicFMaxEXT = 5615; AssumeTrueKHR = 5630; ExpectKHR = 5631; DecorateString = 5632; MemberDecorateString = 5633
    VmeImageINTEL = 5699; TypeVmeImageINTEL = 5700; TypeAvcImePayloadINTEL = 5701; TypeAvcRefPayloadINTEL = 5702
    TypeAvcSicPayloadINTEL = 5703; TypeAvcMcePayloadINTEL = 5704; TypeAvcMceResultINTEL = 5705
    TypeAvcImeResultINTEL = 5706; TypeAvcImeResultSingleReferenceStreamoutINTEL = 5707
    TypeAvcImeResultDualReferenceStreamoutINTEL = 5708; TypeAvcImeSingleReferenceStreaminINTEL = 5709
    TypeAvcImeDualReferenceStreaminINTEL = 5710; TypeAvcRefResultINTEL = 5711; TypeAvcSicResultINTEL = 5712
    SubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL = 5713
    SubgroupAvcMceSetInterBaseMultiReferencePenaltyINTEL = 5714; SubgroupAvcMceGetDefaultInterShapePenaltyINTEL = 5715
    SubgroupAvcMceSetInterShapePenaltyINTEL = 5716; SubgroupAvcMceGetDefaultInterDirectionPenaltyINTEL = 5717
    SubgroupAvcMceSetInterDirectionPenaltyINTEL = 5718; SubgroupAvcMceGetDefaultIntraLumaShapePenaltyINTEL = 5719
    SubgroupAvcMceGetDefaultInterMotionVectorCostTableINTEL = 5720
    SubgroupAvcMceGetDefaultHighPenaltyCostTableINTEL = 5721
    SubgroupAvcMceGetDefaultMediumPenaltyCostTableINTEL = 5722; SubgroupAvcMceGetDefaultLowPenaltyCostTableINTEL = 5723
    SubgroupAvcMceSetMotionVectorCostFunctionINTEL = 5724; SubgroupAvcMceGetDefaultIntraLumaModePenaltyINTEL = 5725
    SubgroupAvcMceGetDefaultNonDcLumaIntraPenaltyINTEL = 5726
    SubgroupAvcMceGetDefaultIntraChromaModeBasePenaltyINTEL = 5727; SubgroupAvcMceSetAcOnlyHaarINTEL = 5728
    SubgroupAvcMceSetSourceInterlacedFieldPolarityINTEL = 5729
    SubgroupAvcMceSetSingleReferenceInterlacedFieldPolarityINTEL = 5730
    SubgroupAvcMceSetDualReferenceInterlacedFieldPolaritiesINTEL = 5731; SubgroupAvcMceConvertToImePayloadINTEL = 5732
    SubgroupAvcMceConvertToImeResultINTEL = 5733; SubgroupAvcMceConvertToRefPayloadINTEL = 5734
    SubgroupAvcMceConvertToRefResultINTEL = 5735; SubgroupAvcMceConvertToSicPayloadINTEL = 5736
    SubgroupAvcMceConvertToSicResultINTEL = 5737; SubgroupAvcMceGetMotionVectorsINTEL = 5738
    SubgroupAvcMceGetInterDistortionsINTEL = 5739; SubgroupAvcMceGetBestInterDistortionsINTEL = 5740
    SubgroupAvcMceGetInterMajorShapeINTEL = 5741; SubgroupAvcMceGetInterMinorShapeINTEL = 5742
    SubgroupAvcMceGetInterDirectionsINTEL = 5743; SubgroupAvcMceGetInterMotionVectorCountINTEL = 5744
    SubgroupAvcMceGetInterReferenceIdsINTEL = 5745
    SubgroupAvcMceGetInterReferenceInterlacedFieldPolaritiesINTEL = 5746; SubgroupAvcImeInitializeINTEL = 5747
    SubgroupAvcImeSetSingleReferenceINTEL = 5748; SubgroupAvcImeSetDualReferenceINTEL = 5749
    SubgroupAvcImeRefWindowSizeINTEL = 5750; SubgroupAvcImeAdjustRefOffsetINTEL = 5751
    SubgroupAvcImeConvertToMcePayloadINTEL = 5752; SubgroupAvcImeSetMaxMotionVectorCountINTEL = 5753
    SubgroupAvcImeSetUnidirectionalMixDisableINTEL = 5754; SubgroupAvcImeSetEarlySearchTerminationThresholdINTEL = 5755
    SubgroupAvcImeSetWeightedSadINTEL = 5756; SubgroupAvcImeEvaluateWithSingleReferenceINTEL = 5757
    SubgroupAvcImeEvaluateWithDualReferenceINTEL = 5758; SubgroupAvcImeEvaluateWithSingleReferenceStreaminINTEL = 5759
    SubgroupAvcImeEvaluateWithDualReferenceStreaminINTEL = 5760
    SubgroupAvcImeEvaluateWithSingleReferenceStreamoutINTEL = 5761
    SubgroupAvcImeEvaluateWithDualReferenceStreamoutINTEL = 5762
    SubgroupAvcImeEvaluateWithSingleReferenceStreaminoutINTEL = 5763
    SubgroupAvcImeEvaluateWithDualReferenceStreaminoutINTEL = 5764; SubgroupAvcImeConvertToMceResultINTEL = 5765
    SubgroupAvcImeGetSingleReferenceStreaminINTEL = 5766; SubgroupAvcImeGetDualReferenceStreaminINTEL = 5767
    SubgroupAvcImeStripSingleReferenceStreamoutINTEL = 5768; SubgroupAvcImeStripDualReferenceStreamoutINTEL = 5769
    SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeMotionVectorsINTEL = 5770
    SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeDistortionsINTEL = 5771
    SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeReferenceIdsINTEL = 5772
    SubgroupAvcImeGetStreamoutDualReferenceMajorShapeMotionVectorsINTEL = 5773
    SubgroupAvcImeGetStreamoutDualReferenceMajorShapeDistortionsINTEL = 5774
    SubgroupAvcImeGetStreamoutDualReferenceMajorShapeReferenceIdsINTEL = 5775
    SubgroupAvcImeGetBorderReachedINTEL = 5776; SubgroupAvcImeGetTruncatedSearchIndicationINTEL = 5777
    SubgroupAvcImeGetUnidirectionalEarlySearchTerminationINTEL = 5778
    SubgroupAvcImeGetWeightingPatternMinimumMotionVectorINTEL = 5779
    SubgroupAvcImeGetWeightingPatternMinimumDistortionINTEL = 5780; SubgroupAvcFmeInitializeINTEL = 5781
    SubgroupAvcBmeInitializeINTEL = 5782; SubgroupAvcRefConvertToMcePayloadINTEL = 5783
    SubgroupAvcRefSetBidirectionalMixDisableINTEL = 5784; SubgroupAvcRefSetBilinearFilterEnableINTEL = 5785
    SubgroupAvcRefEvaluateWithSingleReferenceINTEL = 5786; SubgroupAvcRefEvaluateWithDualReferenceINTEL = 5787
    SubgroupAvcRefEvaluateWithMultiReferenceINTEL = 5788
    SubgroupAvcRefEvaluateWithMultiReferenceInterlacedINTEL = 5789; SubgroupAvcRefConvertToMceResultINTEL = 5790
    SubgroupAvcSicInitializeINTEL = 5791; SubgroupAvcSicConfigureSkcINTEL = 5792
    SubgroupAvcSicConfigureIpeLumaINTEL = 5793; SubgroupAvcSicConfigureIpeLumaChromaINTEL = 5794
    SubgroupAvcSicGetMotionVectorMaskINTEL = 5795; SubgroupAvcSicConvertToMcePayloadINTEL = 5796
    SubgroupAvcSicSetIntraLumaShapePenaltyINTEL = 5797; SubgroupAvcSicSetIntraLumaModeCostFunctionINTEL = 5798
    SubgroupAvcSicSetIntraChromaModeCostFunctionINTEL = 5799; SubgroupAvcSicSetBilinearFilterEnableINTEL = 5800
    SubgroupAvcSicSetSkcForwardTransformEnableINTEL = 5801; SubgroupAvcSicSetBlockBasedRawSkipSadINTEL = 5802
    SubgroupAvcSicEvaluateIpeINTEL = 5803; SubgroupAvcSicEvaluateWithSingleReferenceINTEL = 5804
    SubgroupAvcSicEvaluateWithDualReferenceINTEL = 5805; SubgroupAvcSicEvaluateWithMultiReferenceINTEL = 5806
    SubgroupAvcSicEvaluateWithMultiReferenceInterlacedINTEL = 5807; SubgroupAvcSicConvertToMceResultINTEL = 5808
    SubgroupAvcSicGetIpeLumaShapeINTEL = 5809; SubgroupAvcSicGetBestIpeLumaDistortionINTEL = 5810
    SubgroupAvcSicGetBestIpeChromaDistortionINTEL = 5811; SubgroupAvcSicGetPackedIpeLumaModesINTEL = 5812
    SubgroupAvcSicGetIpeChromaModeINTEL = 5813; SubgroupAvcSicGetPackedSkcLumaCountThresholdINTEL = 5814
    SubgroupAvcSicGetPackedSkcLumaSumThresholdINTEL = 5815; SubgroupAvcSicGetInterRawSadsINTEL = 5816
    VariableLengthArrayINTEL = 5818; SaveMemoryINTEL = 5819; RestoreMemoryINTEL = 5820
    ArbitraryFloatSinCosPiALTERA = 5840; ArbitraryFloatCastALTERA = 5841; ArbitraryFloatCastFromIntALTERA = 5842
    ArbitraryFloatCastToIntALTERA = 5843; ArbitraryFloatAddALTERA = 5846; ArbitraryFloatSubALTERA = 5847
    ArbitraryFloatMulALTERA = 5848; ArbitraryFloatDivALTERA = 5849; ArbitraryFloatGTALTERA = 5850
    ArbitraryFloatGEALTERA = 5851; ArbitraryFloatLTALTERA = 5852; ArbitraryFloatLEALTERA = 5853
    ArbitraryFloatEQALTERA = 5854; ArbitraryFloatRecipALTERA = 5855; ArbitraryFloatRSqrtALTERA = 5856
    ArbitraryFloatCbrtALTERA = 5857; ArbitraryFloatHypotALTERA = 5858; ArbitraryFloatSqrtALTERA = 5859
    ArbitraryFloatLogINTEL = 5860; ArbitraryFloatLog2INTEL = 5861; ArbitraryFloatLog10INTEL = 5862
    ArbitraryFloatLog1pINTEL = 5863; ArbitraryFloatExpINTEL = 5864; ArbitraryFloatExp2INTEL = 5865
    ArbitraryFloatExp10INTEL = 5866; ArbitraryFloatExpm1INTEL = 5867; ArbitraryFloatSinINTEL = 5868
    ArbitraryFloatCosINTEL = 5869; ArbitraryFloatSinCosINTEL = 5870; ArbitraryFloatSinPiINTEL = 5871
    ArbitraryFloatCosPiINTEL = 5872; ArbitraryFloatASinINTEL = 5873; ArbitraryFloatASinPiINTEL = 5874
    ArbitraryFloatACosINTEL = 5875; ArbitraryFloatACosPiINTEL = 5876; ArbitraryFloatATanINTEL = 5877
    ArbitraryFloatATanPiINTEL = 5878; ArbitraryFloatATan2INTEL = 5879; ArbitraryFloatPowINTEL = 5880
    ArbitraryFloatPowRINTEL = 5881; ArbitraryFloatPowNINTEL = 5882; LoopControlINTEL = 5887
    AliasDomainDeclINTEL = 5911; AliasScopeDeclINTEL = 5912; AliasScopeListDeclINTEL = 5913; FixedSqrtALTERA = 5923
    FixedRecipALTERA = 5924; FixedRsqrtALTERA = 5925; FixedSinALTERA = 5926; FixedCosALTERA = 5927
    FixedSinCosALTERA = 5928; FixedSinPiALTERA = 5929; FixedCosPiALTERA = 5930; FixedSinCosPiALTERA = 5931
    FixedLogALTERA = 5932; FixedExpALTERA = 5933; PtrCastToCrossWorkgroupALTERA = 5934
    CrossWorkgroupCastToPtrALTERA = 5938; ReadPipeBlockingALTERA = 5946; WritePipeBlockingALTERA = 5947
    FPGARegALTERA = 5949; RayQueryGetRayTMinKHR = 6016; RayQueryGetRayFlagsKHR = 6017
    RayQueryGetIntersectionTKHR = 6018; RayQueryGetIntersectionInstanceCustomIndexKHR = 6019
    RayQueryGetIntersectionInstanceIdKHR = 6020
    RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR = 6021
    RayQueryGetIntersectionGeometryIndexKHR = 6022; RayQueryGetIntersectionPrimitiveIndexKHR = 6023
    RayQueryGetIntersectionBarycentricsKHR = 6024; RayQueryGetIntersectionFrontFaceKHR = 6025
    RayQueryGetIntersectionCandidateAABBOpaqueKHR = 6026; RayQueryGetIntersectionObjectRayDirectionKHR = 6027
    RayQueryGetIntersectionObjectRayOriginKHR = 6028; RayQueryGetWorldRayDirectionKHR = 6029
    RayQueryGetWorldRayOriginKHR = 6030; RayQueryGetIntersectionObjectToWorldKHR = 6031
    RayQueryGetIntersectionWorldToObjectKHR = 6032; AtomicFAddEXT = 6035; TypeBufferSurfaceINTEL = 6086
    TypeStructContinuedINTEL = 6090; ConstantCompositeContinuedINTEL = 6091; SpecConstantCompositeContinuedINTEL = 6092
    CompositeConstructContinuedINTEL = 6096; ConvertFToBF16INTEL = 6116; ConvertBF16ToFINTEL = 6117
    ControlBarrierArriveEXT = 6142; ControlBarrierWaitEXT = 6143; ArithmeticFenceEXT = 6145
    TaskSequenceCreateALTERA = 6163; TaskSequenceAsyncALTERA = 6164; TaskSequenceGetALTERA = 6165
    TaskSequenceReleaseALTERA = 6166; TypeTaskSequenceALTERA = 6199; SubgroupBlockPrefetchINTEL = 6221
    Subgroup2DBlockLoadINTEL = 6231; Subgroup2DBlockLoadTransformINTEL = 6232; Subgroup2DBlockLoadTransposeINTEL = 6233
    Subgroup2DBlockPrefetchINTEL = 6234; Subgroup2DBlockStoreINTEL = 6235; SubgroupMatrixMultiplyAccumulateINTEL = 6237
    BitwiseFunctionINTEL = 6242; UntypedVariableLengthArrayINTEL = 6244; ConditionalExtensionINTEL = 6248
    ConditionalEntryPointINTEL = 6249; ConditionalCapabilityINTEL = 6250; SpecConstantTargetINTEL = 6251
    SpecConstantArchitectureINTEL = 6252; SpecConstantCapabilitiesINTEL = 6253; ConditionalCopyObjectINTEL = 6254
    PredicatedLoadINTEL = 6258; PredicatedStoreINTEL = 6259; GroupIMulKHR = 6401; GroupFMulKHR = 6402
    GroupBitwiseAndKHR = 6403; GroupBitwiseOrKHR = 6404; GroupBitwiseXorKHR = 6405; GroupLogicalAndKHR = 6406
    GroupLogicalOrKHR = 6407; GroupLogicalXorKHR = 6408; RoundFToTF32INTEL = 6426; MaskedGatherINTEL = 6428
    MaskedScatterINTEL = 6429; ConvertHandleToImageINTEL = 6529; ConvertHandleToSamplerINTEL = 6530
    ConvertHandleToSampledImageINTEL = 6531; FDot2MixAcc32VALVE = 6916; FDot2MixAcc16VALVE = 6917
    FDot4MixAcc32VALVE = 6918


class BuiltIn(IntEnum):
    Position = 0; PointSize = 1; ClipDistance = 3; CullDistance = 4; VertexId = 5; InstanceId = 6; PrimitiveId = 7
    InvocationId = 8; Layer = 9; ViewportIndex = 10; TessLevelOuter = 11; TessLevelInner = 12; TessCoord = 13
    PatchVertices = 14; FragCoord = 15; PointCoord = 16; FrontFacing = 17; SampleId = 18; SamplePosition = 19
    SampleMask = 20; FragDepth = 22; HelperInvocation = 23; NumWorkgroups = 24; WorkgroupSize = 25; WorkgroupId = 26
    LocalInvocationId = 27; GlobalInvocationId = 28; LocalInvocationIndex = 29; WorkDim = 30; GlobalSize = 31
    EnqueuedWorkgroupSize = 32; GlobalOffset = 33; GlobalLinearId = 34; SubgroupSize = 36; SubgroupMaxSize = 37
    NumSubgroups = 38; NumEnqueuedSubgroups = 39; SubgroupId = 40; SubgroupLocalInvocationId = 41; VertexIndex = 42
    InstanceIndex = 43; CoreIDARM = 4160; CoreCountARM = 4161; CoreMaxIDARM = 4162; WarpIDARM = 4163
    WarpMaxIDARM = 4164; SubgroupEqMask = 4416; SubgroupGeMask = 4417; SubgroupGtMask = 4418; SubgroupLeMask = 4419
    SubgroupLtMask = 4420; BaseVertex = 4424; BaseInstance = 4425; DrawIndex = 4426; PrimitiveShadingRateKHR = 4432
    DeviceIndex = 4438; ViewIndex = 4440; ShadingRateKHR = 4444; TileOffsetQCOM = 4492; TileDimensionQCOM = 4493
    TileApronSizeQCOM = 4494; BaryCoordNoPerspAMD = 4992; BaryCoordNoPerspCentroidAMD = 4993
    BaryCoordNoPerspSampleAMD = 4994; BaryCoordSmoothAMD = 4995; BaryCoordSmoothCentroidAMD = 4996
    BaryCoordSmoothSampleAMD = 4997; BaryCoordPullModelAMD = 4998; FragStencilRefEXT = 5014
    RemainingRecursionLevelsAMDX = 5021; ShaderIndexAMDX = 5073; SamplerHeapEXT = 5122; ResourceHeapEXT = 5123
    ViewportMaskNV = 5253; SecondaryPositionNV = 5257; SecondaryViewportMaskNV = 5258; PositionPerViewNV = 5261
    ViewportMaskPerViewNV = 5262; FullyCoveredEXT = 5264; TaskCountNV = 5274; PrimitiveCountNV = 5275
    PrimitiveIndicesNV = 5276; ClipDistancePerViewNV = 5277; CullDistancePerViewNV = 5278; LayerPerViewNV = 5279
    MeshViewCountNV = 5280; MeshViewIndicesNV = 5281; BaryCoordKHR = 5286; BaryCoordNoPerspKHR = 5287
    FragSizeEXT = 5292; FragInvocationCountEXT = 5293; PrimitivePointIndicesEXT = 5294; PrimitiveLineIndicesEXT = 5295
    PrimitiveTriangleIndicesEXT = 5296; CullPrimitiveEXT = 5299; LaunchIdKHR = 5319; LaunchSizeKHR = 5320
    WorldRayOriginKHR = 5321; WorldRayDirectionKHR = 5322; ObjectRayOriginKHR = 5323; ObjectRayDirectionKHR = 5324
    RayTminKHR = 5325; RayTmaxKHR = 5326; InstanceCustomIndexKHR = 5327; ObjectToWorldKHR = 5330
    WorldToObjectKHR = 5331; HitTNV = 5332; HitKindKHR = 5333; CurrentRayTimeNV = 5334
    HitTriangleVertexPositionsKHR = 5335; HitMicroTriangleVertexPositionsNV = 5337
    HitMicroTriangleVertexBarycentricsNV = 5344; IncomingRayFlagsKHR = 5351; RayGeometryIndexKHR = 5352
    HitIsSphereNV = 5359; HitIsLSSNV = 5360; HitSpherePositionNV = 5361; WarpsPerSMNV = 5374; SMCountNV = 5375
    WarpIDNV = 5376; SMIDNV = 5377; HitLSSPositionsNV = 5396; HitKindFrontFacingMicroTriangleNV = 5405
    HitKindBackFacingMicroTriangleNV = 5406; HitSphereRadiusNV = 5420; HitLSSRadiiNV = 5421; ClusterIDNV = 5436
    CullMaskKHR = 6021


class Capability(IntEnum):
    Matrix = 0; Shader = 1; Geometry = 2; Tessellation = 3; Addresses = 4; Linkage = 5; Kernel = 6; Vector16 = 7
    Float16Buffer = 8; Float16 = 9; Float64 = 10; Int64 = 11; Int64Atomics = 12; ImageBasic = 13; ImageReadWrite = 14
    ImageMipmap = 15; Pipes = 17; Groups = 18; DeviceEnqueue = 19; LiteralSampler = 20; AtomicStorage = 21; Int16 = 22
    TessellationPointSize = 23; GeometryPointSize = 24; ImageGatherExtended = 25; StorageImageMultisample = 27
    UniformBufferArrayDynamicIndexing = 28; SampledImageArrayDynamicIndexing = 29
    StorageBufferArrayDynamicIndexing = 30; StorageImageArrayDynamicIndexing = 31; ClipDistance = 32; CullDistance = 33
    ImageCubeArray = 34; SampleRateShading = 35; ImageRect = 36; SampledRect = 37; GenericPointer = 38; Int8 = 39
    InputAttachment = 40; SparseResidency = 41; MinLod = 42; Sampled1D = 43; Image1D = 44; SampledCubeArray = 45
    SampledBuffer = 46; ImageBuffer = 47; ImageMSArray = 48; StorageImageExtendedFormats = 49; ImageQuery = 50
    DerivativeControl = 51; InterpolationFunction = 52; TransformFeedback = 53; GeometryStreams = 54
    StorageImageReadWithoutFormat = 55; StorageImageWriteWithoutFormat = 56; MultiViewport = 57; SubgroupDispatch = 58
    NamedBarrier = 59; PipeStorage = 60; GroupNonUniform = 61; GroupNonUniformVote = 62; GroupNonUniformArithmetic = 63
    GroupNonUniformBallot = 64; GroupNonUniformShuffle = 65; GroupNonUniformShuffleRelative = 66
    GroupNonUniformClustered = 67; GroupNonUniformQuad = 68; ShaderLayer = 69; ShaderViewportIndex = 70
    UniformDecoration = 71; CoreBuiltinsARM = 4165; TileImageColorReadAccessEXT = 4166
    TileImageDepthReadAccessEXT = 4167; TileImageStencilReadAccessEXT = 4168; TensorsARM = 4174
    StorageTensorArrayDynamicIndexingARM = 4175; StorageTensorArrayNonUniformIndexingARM = 4176; GraphARM = 4191
    CooperativeMatrixLayoutsARM = 4201; Float8EXT = 4212; Float8CooperativeMatrixEXT = 4213; Float6EXT = 4228
    Float4EXT = 4229; Float8UnsignedE8M0EXT = 4230; MXInt8EXT = 4231; BitcastExtractEXT = 4232
    FragmentShadingRateKHR = 4422; SubgroupBallotKHR = 4423; DrawParameters = 4427
    WorkgroupMemoryExplicitLayoutKHR = 4428; WorkgroupMemoryExplicitLayout8BitAccessKHR = 4429
    WorkgroupMemoryExplicitLayout16BitAccessKHR = 4430; SubgroupVoteKHR = 4431; StorageBuffer16BitAccess = 4433
    UniformAndStorageBuffer16BitAccess = 4434; StoragePushConstant16 = 4435; StorageInputOutput16 = 4436
    DeviceGroup = 4437; MultiView = 4439; VariablePointersStorageBuffer = 4441; VariablePointers = 4442
    AtomicStorageOps = 4445; SampleMaskPostDepthCoverage = 4447; StorageBuffer8BitAccess = 4448
    UniformAndStorageBuffer8BitAccess = 4449; StoragePushConstant8 = 4450; DenormPreserve = 4464
    DenormFlushToZero = 4465; SignedZeroInfNanPreserve = 4466; RoundingModeRTE = 4467; RoundingModeRTZ = 4468
    RayQueryProvisionalKHR = 4471; RayQueryKHR = 4472; UntypedPointersKHR = 4473
    RayTraversalPrimitiveCullingKHR = 4478; RayTracingKHR = 4479; TextureSampleWeightedQCOM = 4484
    TextureBoxFilterQCOM = 4485; TextureBlockMatchQCOM = 4486; TileShadingQCOM = 4495
    CooperativeMatrixConversionQCOM = 4496; TextureBlockMatch2QCOM = 4498; BFloat16MulAddQCOM = 4504
    SubgroupSizeQCOM = 4506; MultipleWaitQueuesQCOM = 4539; ImageGatherLinearQCOM = 4543
    ImageGatherExtendedModesQCOM = 4544; Float16ImageAMD = 5008; ImageGatherBiasLodAMD = 5009; FragmentMaskAMD = 5010
    StencilExportEXT = 5013; ImageReadWriteLodAMD = 5015; Int64ImageEXT = 5016; ShaderClockKHR = 5055
    ShaderEnqueueAMDX = 5067; QuadControlKHR = 5087; Int4TypeINTEL = 5112; Int4CooperativeMatrixINTEL = 5114
    BFloat16TypeKHR = 5116; BFloat16DotProductKHR = 5117; BFloat16CooperativeMatrixKHR = 5118; AbortKHR = 5120
    DescriptorHeapEXT = 5128; ConstantDataKHR = 5146; PoisonFreezeKHR = 5156; WeakLinkageAMD = 5181
    SampleMaskOverrideCoverageNV = 5249; GeometryShaderPassthroughNV = 5251; ShaderViewportIndexLayerEXT = 5254
    ShaderViewportMaskNV = 5255; ShaderStereoViewNV = 5259; PerViewAttributesNV = 5260; FragmentFullyCoveredEXT = 5265
    MeshShadingNV = 5266; ImageFootprintNV = 5282; MeshShadingEXT = 5283; FragmentBarycentricKHR = 5284
    ComputeDerivativeGroupQuadsKHR = 5288; FragmentDensityEXT = 5291; GroupNonUniformPartitionedEXT = 5297
    ShaderNonUniform = 5301; RuntimeDescriptorArray = 5302; InputAttachmentArrayDynamicIndexing = 5303
    UniformTexelBufferArrayDynamicIndexing = 5304; StorageTexelBufferArrayDynamicIndexing = 5305
    UniformBufferArrayNonUniformIndexing = 5306; SampledImageArrayNonUniformIndexing = 5307
    StorageBufferArrayNonUniformIndexing = 5308; StorageImageArrayNonUniformIndexing = 5309
    InputAttachmentArrayNonUniformIndexing = 5310; UniformTexelBufferArrayNonUniformIndexing = 5311
    StorageTexelBufferArrayNonUniformIndexing = 5312; RayTracingPositionFetchKHR = 5336; RayTracingNV = 5340
    RayTracingMotionBlurNV = 5341; VulkanMemoryModel = 5345; VulkanMemoryModelDeviceScope = 5346
    PhysicalStorageBufferAddresses = 5347; ComputeDerivativeGroupLinearKHR = 5350; RayTracingProvisionalKHR = 5353
    CooperativeMatrixNV = 5357; FragmentShaderSampleInterlockEXT = 5363; FragmentShaderShadingRateInterlockEXT = 5372
    ShaderSMBuiltinsNV = 5373; FragmentShaderPixelInterlockEXT = 5378; DemoteToHelperInvocation = 5379
    DisplacementMicromapNV = 5380; RayTracingOpacityMicromapKHR = 5381; ShaderInvocationReorderNV = 5383
    ShaderInvocationReorderEXT = 5388; BindlessTextureNV = 5390; RayQueryPositionFetchKHR = 5391
    CooperativeVectorNV = 5394; AtomicFloat16VectorNV = 5404; RayTracingDisplacementMicromapNV = 5409
    RawAccessChainsNV = 5414; RayTracingSpheresGeometryNV = 5418; RayTracingLinearSweptSpheresGeometryNV = 5419
    PushConstantBanksNV = 5423; LongVectorEXT = 5425; Shader64BitIndexingEXT = 5426
    CooperativeMatrixConversionsEXT = 5429; CooperativeMatrixReductionsEXT = 5430
    CooperativeMatrixConversionsNV = 5431; CooperativeMatrixPerElementOperationsEXT = 5432
    CooperativeMatrixTensorAddressingNV = 5433; CooperativeMatrixBlockLoadsNV = 5434
    CooperativeVectorTrainingNV = 5435; RayTracingClusterAccelerationStructureNV = 5437
    CooperativeMatrixGetCoordinateEXT = 5438; TensorAddressingNV = 5439; CooperativeMatrixDecodeVectorNV = 5447
    SubgroupShuffleINTEL = 5568; SubgroupBufferBlockIOINTEL = 5569; SubgroupImageBlockIOINTEL = 5570
    SubgroupImageMediaBlockIOINTEL = 5579; RoundToInfinityINTEL = 5582; FloatingPointModeINTEL = 5583
    IntegerFunctions2INTEL = 5584; FunctionPointersINTEL = 5603; IndirectReferencesINTEL = 5604; AsmINTEL = 5606
    AtomicFloat32MinMaxEXT = 5612; AtomicFloat64MinMaxEXT = 5613; AtomicFloat16MinMaxEXT = 5616
    VectorComputeINTEL = 5617; VectorAnyINTEL = 5619; ExpectAssumeKHR = 5629; SubgroupAvcMotionEstimationINTEL = 5696
    SubgroupAvcMotionEstimationIntraINTEL = 5697; SubgroupAvcMotionEstimationChromaINTEL = 5698
    VariableLengthArrayINTEL = 5817; FunctionFloatControlINTEL = 5821; FPGAMemoryAttributesALTERA = 5824
    FPFastMathModeINTEL = 5837; ArbitraryPrecisionIntegersALTERA = 5844; ArbitraryPrecisionFloatingPointALTERA = 5845
    UnstructuredLoopControlsINTEL = 5886; FPGALoopControlsALTERA = 5888; KernelAttributesINTEL = 5892
    FPGAKernelAttributesINTEL = 5897; FPGAMemoryAccessesALTERA = 5898; FPGAClusterAttributesALTERA = 5904
    LoopFuseALTERA = 5906; FPGADSPControlALTERA = 5908; MemoryAccessAliasingINTEL = 5910
    FPGAInvocationPipeliningAttributesALTERA = 5916; FPGABufferLocationALTERA = 5920
    ArbitraryPrecisionFixedPointALTERA = 5922; USMStorageClassesALTERA = 5935; RuntimeAlignedAttributeALTERA = 5939
    IOPipesALTERA = 5943; BlockingPipesALTERA = 5945; FPGARegALTERA = 5948; DotProductInputAll = 6016
    DotProductInput4x8Bit = 6017; DotProductInput4x8BitPacked = 6018; DotProduct = 6019; RayCullMaskKHR = 6020
    CooperativeMatrixKHR = 6022; ReplicatedCompositesEXT = 6024; BitInstructions = 6025
    GroupNonUniformRotateKHR = 6026; FloatControls2 = 6029; FMAKHR = 6030
    RayTracingOpacityMicromapExecutionModeKHR = 6032; AtomicFloat32AddEXT = 6033; AtomicFloat64AddEXT = 6034
    LongCompositesINTEL = 6089; OptNoneEXT = 6094; AtomicFloat16AddEXT = 6095; DebugInfoModuleINTEL = 6114
    BFloat16ConversionINTEL = 6115; SplitBarrierEXT = 6141; ArithmeticFenceEXT = 6144
    FPGAClusterAttributesV2ALTERA = 6150; FPGAKernelAttributesv2INTEL = 6161; TaskSequenceALTERA = 6162
    FPMaxErrorINTEL = 6169; FPGALatencyControlALTERA = 6171; FPGAArgumentInterfacesALTERA = 6174
    GlobalVariableHostAccessINTEL = 6187; GlobalVariableFPGADecorationsALTERA = 6189
    SubgroupBufferPrefetchINTEL = 6220; Subgroup2DBlockIOINTEL = 6228; Subgroup2DBlockTransformINTEL = 6229
    Subgroup2DBlockTransposeINTEL = 6230; SubgroupMatrixMultiplyAccumulateINTEL = 6236
    TernaryBitwiseFunctionINTEL = 6241; UntypedVariableLengthArrayINTEL = 6243; SpecConditionalINTEL = 6245
    FunctionVariantsINTEL = 6246; PredicatedIOINTEL = 6257; RoundedDivideSqrtINTEL = 6265
    GroupUniformArithmeticKHR = 6400; TensorFloat32RoundingINTEL = 6425; MaskedGatherScatterINTEL = 6427
    CacheControlsINTEL = 6441; RegisterLimitsINTEL = 6460; BindlessImagesINTEL = 6528
    DotProductFloat16AccFloat32VALVE = 6912; DotProductFloat16AccFloat16VALVE = 6913; DotProductBFloat16AccVALVE = 6914
    DotProductFloat8AccFloat32VALVE = 6915; IntrinsicSAMSUNG = 7041


class CooperativeMatrixUse(IntEnum):
    MatrixAKHR = 0; MatrixBKHR = 1; MatrixAccumulatorKHR = 2


class Decoration(IntEnum):
    RelaxedPrecision = 0; SpecId = 1; Block = 2; BufferBlock = 3; RowMajor = 4; ColMajor = 5; ArrayStride = 6
    MatrixStride = 7; GLSLShared = 8; GLSLPacked = 9; CPacked = 10; BuiltIn = 11; NoPerspective = 13; Flat = 14
    Patch = 15; Centroid = 16; Sample = 17; Invariant = 18; Restrict = 19; Aliased = 20; Volatile = 21; Constant = 22
    Coherent = 23; NonWritable = 24; NonReadable = 25; Uniform = 26; UniformId = 27; SaturatedConversion = 28
    Stream = 29; Location = 30; Component = 31; Index = 32; Binding = 33; DescriptorSet = 34; Offset = 35
    XfbBuffer = 36; XfbStride = 37; FuncParamAttr = 38; FPRoundingMode = 39; FPFastMathMode = 40
    LinkageAttributes = 41; NoContraction = 42; InputAttachmentIndex = 43; Alignment = 44; MaxByteOffset = 45
    AlignmentId = 46; MaxByteOffsetId = 47; SaturatedToLargestFloat8NormalConversionEXT = 4216; NoSignedWrap = 4469
    NoUnsignedWrap = 4470; WeightTextureQCOM = 4487; BlockMatchTextureQCOM = 4488; BlockMatchSamplerQCOM = 4499
    ExplicitInterpAMD = 4999; NodeSharesPayloadLimitsWithAMDX = 5019; NodeMaxPayloadsAMDX = 5020
    TrackFinishWritingAMDX = 5078; PayloadNodeNameAMDX = 5091; PayloadNodeBaseIndexAMDX = 5098
    PayloadNodeSparseArrayAMDX = 5099; PayloadNodeArraySizeAMDX = 5100; PayloadDispatchIndirectAMDX = 5105
    ArrayStrideIdEXT = 5124; OffsetIdEXT = 5125; UTFEncodedKHR = 5145; OverrideCoverageNV = 5248; PassthroughNV = 5250
    ViewportRelativeNV = 5252; SecondaryViewportRelativeNV = 5256; PerPrimitiveEXT = 5271; PerViewNV = 5272
    PerTaskNV = 5273; PerVertexKHR = 5285; NonUniform = 5300; RestrictPointer = 5355; AliasedPointer = 5356
    MemberOffsetNV = 5358; HitObjectShaderRecordBufferNV = 5386; HitObjectShaderRecordBufferEXT = 5389; BankNV = 5397
    BindlessSamplerNV = 5398; BindlessImageNV = 5399; BoundSamplerNV = 5400; BoundImageNV = 5401
    CooperativeMatrixTransposeEXT = 5440; SIMTCallINTEL = 5599; ReferencedIndirectlyINTEL = 5602; ClobberINTEL = 5607
    SideEffectsINTEL = 5608; VectorComputeVariableINTEL = 5624; FuncParamIOKindINTEL = 5625
    VectorComputeFunctionINTEL = 5626; StackCallINTEL = 5627; GlobalVariableOffsetINTEL = 5628; CounterBuffer = 5634
    UserSemantic = 5635; UserTypeGOOGLE = 5636; FunctionRoundingModeINTEL = 5822; FunctionDenormModeINTEL = 5823
    RegisterALTERA = 5825; MemoryALTERA = 5826; NumbanksALTERA = 5827; BankwidthALTERA = 5828
    MaxPrivateCopiesALTERA = 5829; SinglepumpALTERA = 5830; DoublepumpALTERA = 5831; MaxReplicatesALTERA = 5832
    SimpleDualPortALTERA = 5833; MergeALTERA = 5834; BankBitsALTERA = 5835; ForcePow2DepthALTERA = 5836
    StridesizeALTERA = 5883; WordsizeALTERA = 5884; TrueDualPortALTERA = 5885; BurstCoalesceALTERA = 5899
    CacheSizeALTERA = 5900; DontStaticallyCoalesceALTERA = 5901; PrefetchALTERA = 5902; StallEnableALTERA = 5905
    FuseLoopsInFunctionALTERA = 5907; MathOpDSPModeALTERA = 5909; AliasScopeINTEL = 5914; NoAliasINTEL = 5915
    InitiationIntervalALTERA = 5917; MaxConcurrencyALTERA = 5918; PipelineEnableALTERA = 5919
    BufferLocationALTERA = 5921; IOPipeStorageALTERA = 5944; FunctionFloatingPointModeINTEL = 6080
    SingleElementVectorINTEL = 6085; VectorComputeCallableFunctionINTEL = 6087; MediaBlockIOINTEL = 6140
    StallFreeALTERA = 6151; FPMaxErrorDecorationINTEL = 6170; LatencyControlLabelALTERA = 6172
    LatencyControlConstraintALTERA = 6173; ConduitKernelArgumentALTERA = 6175; RegisterMapKernelArgumentALTERA = 6176
    MMHostInterfaceAddressWidthALTERA = 6177; MMHostInterfaceDataWidthALTERA = 6178
    MMHostInterfaceLatencyALTERA = 6179; MMHostInterfaceReadWriteModeALTERA = 6180
    MMHostInterfaceMaxBurstALTERA = 6181; MMHostInterfaceWaitRequestALTERA = 6182; StableKernelArgumentALTERA = 6183
    HostAccessINTEL = 6188; InitModeALTERA = 6190; ImplementInRegisterMapALTERA = 6191; ConditionalINTEL = 6247
    CacheControlLoadINTEL = 6442; CacheControlStoreINTEL = 6443; IntrinsicSAMSUNG = 7040


class Dim(IntEnum):
    Dim1D = 0; Dim2D = 1; Dim3D = 2; Cube = 3; Rect = 4; Buffer = 5; SubpassData = 6; TileImageDataEXT = 4173


class ExecutionMode(IntEnum):
    Invocations = 0; SpacingEqual = 1; SpacingFractionalEven = 2; SpacingFractionalOdd = 3; VertexOrderCw = 4
    VertexOrderCcw = 5; PixelCenterInteger = 6; OriginUpperLeft = 7; OriginLowerLeft = 8; EarlyFragmentTests = 9
    PointMode = 10; Xfb = 11; DepthReplacing = 12; DepthGreater = 14; DepthLess = 15; DepthUnchanged = 16
    LocalSize = 17; LocalSizeHint = 18; InputPoints = 19; InputLines = 20; InputLinesAdjacency = 21; Triangles = 22
    InputTrianglesAdjacency = 23; Quads = 24; Isolines = 25; OutputVertices = 26; OutputPoints = 27
    OutputLineStrip = 28; OutputTriangleStrip = 29; VecTypeHint = 30; ContractionOff = 31; Initializer = 33
    Finalizer = 34; SubgroupSize = 35; SubgroupsPerWorkgroup = 36; SubgroupsPerWorkgroupId = 37; LocalSizeId = 38
    LocalSizeHintId = 39; NonCoherentColorAttachmentReadEXT = 4169; NonCoherentDepthAttachmentReadEXT = 4170
    NonCoherentStencilAttachmentReadEXT = 4171; SubgroupUniformControlFlowKHR = 4421; PostDepthCoverage = 4446
    DenormPreserve = 4459; DenormFlushToZero = 4460; SignedZeroInfNanPreserve = 4461; RoundingModeRTE = 4462
    RoundingModeRTZ = 4463; NonCoherentTileAttachmentReadQCOM = 4489; TileShadingRateQCOM = 4490
    SubgroupSizeHalfQCOM = 4507; SubgroupSizeFullQCOM = 4508; EarlyAndLateFragmentTestsAMD = 5017
    StencilRefReplacingEXT = 5027; CoalescingAMDX = 5069; IsApiEntryAMDX = 5070; MaxNodeRecursionAMDX = 5071
    StaticNumWorkgroupsAMDX = 5072; ShaderIndexAMDX = 5073; MaxNumWorkgroupsAMDX = 5077
    StencilRefUnchangedFrontAMD = 5079; StencilRefGreaterFrontAMD = 5080; StencilRefLessFrontAMD = 5081
    StencilRefUnchangedBackAMD = 5082; StencilRefGreaterBackAMD = 5083; StencilRefLessBackAMD = 5084
    QuadDerivativesKHR = 5088; RequireFullQuadsKHR = 5089; SharesInputWithAMDX = 5102; ArithmeticPoisonKHR = 5157
    OutputLinesEXT = 5269; OutputPrimitivesEXT = 5270; DerivativeGroupQuadsKHR = 5289; DerivativeGroupLinearKHR = 5290
    OutputTrianglesEXT = 5298; PixelInterlockOrderedEXT = 5366; PixelInterlockUnorderedEXT = 5367
    SampleInterlockOrderedEXT = 5368; SampleInterlockUnorderedEXT = 5369; ShadingRateInterlockOrderedEXT = 5370
    ShadingRateInterlockUnorderedEXT = 5371; Shader64BitIndexingEXT = 5427; SharedLocalMemorySizeINTEL = 5618
    RoundingModeRTPINTEL = 5620; RoundingModeRTNINTEL = 5621; FloatingPointModeALTINTEL = 5622
    FloatingPointModeIEEEINTEL = 5623; MaxWorkgroupSizeINTEL = 5893; MaxWorkDimINTEL = 5894; NoGlobalOffsetINTEL = 5895
    NumSIMDWorkitemsINTEL = 5896; SchedulerTargetFmaxMhzINTEL = 5903; MaximallyReconvergesKHR = 6023
    FPFastMathDefault = 6028; OpacityMicromapIdKHR = 6031; StreamingInterfaceINTEL = 6154
    RegisterMapInterfaceINTEL = 6160; NamedBarrierCountINTEL = 6417; MaximumRegistersINTEL = 6461
    MaximumRegistersIdINTEL = 6462; NamedMaximumRegistersINTEL = 6463


class ExecutionModel(IntEnum):
    Vertex = 0; TessellationControl = 1; TessellationEvaluation = 2; Geometry = 3; Fragment = 4; GLCompute = 5
    Kernel = 6; TaskNV = 5267; MeshNV = 5268; RayGenerationKHR = 5313; IntersectionKHR = 5314; AnyHitKHR = 5315
    ClosestHitKHR = 5316; MissKHR = 5317; CallableKHR = 5318; TaskEXT = 5364; MeshEXT = 5365


class FPEncoding(IntEnum):
    BFloat16KHR = 0; Float8E4M3EXT = 4214; Float8E5M2EXT = 4215; Float6E2M3EXT = 4223; Float6E3M2EXT = 4224
    Float4E2M1EXT = 4225; Float8UnsignedE8M0EXT = 4226; MXInt8EXT = 4227


class Scope(IntEnum):
    CrossDevice = 0; Device = 1; Workgroup = 2; Subgroup = 3; Invocation = 4; QueueFamily = 5; ShaderCallKHR = 6


class StorageClass(IntEnum):
    UniformConstant = 0; Input = 1; Uniform = 2; Output = 3; Workgroup = 4; CrossWorkgroup = 5; Private = 6
    Function = 7; Generic = 8; PushConstant = 9; AtomicCounter = 10; Image = 11; StorageBuffer = 12
    TileImageEXT = 4172; TileAttachmentQCOM = 4491; NodePayloadAMDX = 5068; CallableDataKHR = 5328
    IncomingCallableDataKHR = 5329; RayPayloadKHR = 5338; HitAttributeKHR = 5339; IncomingRayPayloadKHR = 5342
    ShaderRecordBufferKHR = 5343; PhysicalStorageBuffer = 5349; HitObjectAttributeNV = 5385
    TaskPayloadWorkgroupEXT = 5402; HitObjectAttributeEXT = 5411; CodeSectionINTEL = 5605; DeviceOnlyALTERA = 5936
    HostOnlyALTERA = 5937
