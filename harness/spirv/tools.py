"""The shader compilers that do not come from the base system's archive, each with its exact packages."""

from harness.jail.locks import pinned
from harness.jail.tools import Tool

# It takes the place of the base system's libshaderc: as the GLSL compiler, the assembler, optimiser and validator.
NEWER_SHADERC = Tool(
    "shaderc-2026.3",
    ("lib/libshaderc.so.*", "lib/libglslang.so.*", "lib/libSPIRV-Tools.so", "lib/libSPIRV-Tools-opt.so"),
    {
        "amd64": pinned(
            "glslang/conda-forge 16.6.0 amd64 390b9e94b29b53366673e5460b433c9daa34788f5cdabf8b30bf40cf086c60dd"
            " 1449282 conda-forge/linux-64/glslang-16.6.0-h980caa0_0.conda",
            "shaderc/conda-forge 2026.3 amd64 2fa613c823868ef6e05c2e756b1767269f24796564ea9cf4efde61abaae2816e"
            " 113803 conda-forge/linux-64/shaderc-2026.3-hcebf71c_1.conda",
            "spirv-tools/conda-forge 2026.4 amd64 a24d01b6ebb6050734eb305ed08ba194b40f0d6682244485bb94f9c5f3588095"
            " 2413550 conda-forge/linux-64/spirv-tools-2026.4-h7148c6a_0.conda",
        )
    },
)
