# Each form of the report must describe the one device that a test sees.
cd "$(mktemp -d)"
case $1 in
text)
    vulkaninfo --show-formats > out
    grep -q 'maxImageDimension2D *= [1-9]' out
    grep -q FORMAT_R8G8B8A8_UNORM out
    ;;
summary)
    vulkaninfo --summary > out
    test "$(grep -c 'deviceType *= PHYSICAL_DEVICE_TYPE_' out)" = 1
    ;;
json)
    vulkaninfo --json -o out
    python3 -c '
import json
properties = json.load(open("out"))["capabilities"]["device"]["properties"]["VkPhysicalDeviceProperties"]
assert properties["limits"]["maxImageDimension2D"] >= 4096, properties'
    ;;
html)
    vulkaninfo --html -o out
    grep -q maxImageDimension2D out
    grep -q '</html>' out
    ;;
*) exit 2 ;;
esac
