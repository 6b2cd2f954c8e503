#version 450
#extension GL_EXT_demote_to_helper_invocation : require
// Each instance keeps its own columns, unless they are told to overlap. The others are discarded or demoted.
layout(location = 0) flat in uint instance;
layout(location = 0) out uint colour;
layout(binding = 0) buffer Words { uint words[]; };
layout(push_constant) uniform Given { uint overlap; };

// The name of a function that GPU-assisted validation adds, in which all invocations write one word.
void inst_post_process_descriptor_index() { words[256] = 1; }

void main()
{
    inst_post_process_descriptor_index();
    uvec2 at = uvec2(gl_FragCoord.xy);
    if (at.x % 2 != instance && overlap == 0) {
        if (at.y < 8)
            discard;
        demote;
    }
    words[at.y * 16 + at.x] = 1;
    colour = 1;
}
