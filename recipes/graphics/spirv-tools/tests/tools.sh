cd "$(mktemp -d)"
spirv-as --target-env vulkan1.1 "$TESTSDIR/sum.spvasm" -o sum.spv
case $1 in
round-trip)
    spirv-val --target-env vulkan1.1 sum.spv
    spirv-dis --raw-id sum.spv | spirv-as --preserve-numeric-ids --target-env vulkan1.1 -o again.spv -
    cmp sum.spv again.spv
    ;;
optimise)
    spirv-opt --simplify-instructions sum.spv -o folded.spv
    spirv-dis folded.spv | grep 'OpStore .* %int_42'
    ;;
reject)
    sed s/OpIAdd/OpFAdd/ "$TESTSDIR/sum.spvasm" | spirv-as --target-env vulkan1.1 -o wrong.spv -
    spirv-val wrong.spv 2>&1 | grep 'Expected floating scalar or vector type'
    ;;
*)
    exit 1
    ;;
esac
