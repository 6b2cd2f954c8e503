cd "$(mktemp -d)"
cat > twice.comp <<'END'
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { float values[]; };
float twice(float x) { return x + x; }
void main() { values[gl_GlobalInvocationID.x] = twice(values[gl_GlobalInvocationID.x]); }
END
case $1 in
compile)
    glslangValidator -V twice.comp -o plain.spv
    spirv-val plain.spv
    spirv-dis plain.spv | grep OpFunctionCall
    ;;
optimise) # only a glslang that was linked with SPIRV-Tools inlines the call
    glslangValidator -V -Os twice.comp -o small.spv
    spirv-val small.spv
    test "$(spirv-dis small.spv | grep -c OpFunctionCall)" = 0
    ;;
reject)
    sed 's/x + x/x + y/' twice.comp > wrong.comp
    glslangValidator -V wrong.comp | grep "wrong.comp:4: 'y' : undeclared identifier"
    ;;
*)
    exit 1
    ;;
esac
