#define SPV_ENABLE_UTILITY_CODE
#include <cstring>
#include <spirv/unified1/spirv.hpp>

int main()
{
    bool result = false, type = false;
    spv::HasResultAndType(spv::OpFAdd, &result, &type);
    const bool named = std::strcmp(spv::OpToString(spv::OpCooperativeMatrixMulAddKHR), "OpCooperativeMatrixMulAddKHR") == 0;
    return !(spv::MagicNumber == 0x07230203 && spv::Version == 0x00010600 && result && type && named);
}
