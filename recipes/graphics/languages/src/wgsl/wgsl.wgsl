override FACTOR: f32;
const GROUP = 64;
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
var<workgroup> tile: array<f32, GROUP>;

@compute @workgroup_size(GROUP)
fn comp(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    tile[local] = x[id.x];
    workgroupBarrier();
    y[id.x] = FACTOR * tile[GROUP - 1 - local];
}

@vertex
fn vert(@location(0) position: vec2f) -> @builtin(position) vec4f {
    return vec4f(0.5 * position, 0, 1);
}

@fragment
fn frag(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(at.xy / 32, 0.25, 1);
}
