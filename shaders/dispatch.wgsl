// What every kernel has. src/device/commands.rs is the other side of it.

struct Params { mode: u32, first: u32, count: u32, skip: u32, take: u32, stamp: u32, serial: u32, pad: u32 }

// Each module says what it means. It is fixed for a pipeline.
override VARIANT: u32 = 0u;

@group(0) @binding(0) var<uniform> params: Params;
// A status that any dispatch may raise, and then a stamp for each.
@group(0) @binding(1) var<storage, read_write> stamps: array<atomic<u32>>;

fn invocation(group: vec3u, local: u32) -> u32 {
    return (group.y * GROUPS_WIDE + group.x) * GROUP + local;
}

// The last thing that a kernel does. The stamp comes to `serial` only if all the workgroups get here.
fn stamp(index: u32, invocations: u32) {
    let groups = max((invocations + GROUP - 1u) / GROUP, 1u);
    if index % GROUP == 0u && index < groups * GROUP {
        atomicAdd(&stamps[params.stamp], select(1u, params.serial + 1u - groups, index == 0u));
    }
}

fn raise_status(status: u32) {
    if atomicLoad(&stamps[0]) < status {
        atomicMax(&stamps[0], status);
    }
}

// Rounds halves up, with no sum that could itself be rounded.
fn round_up(v: f32) -> f32 {
    let whole = floor(v);
    return whole + select(0.0, 1.0, v - whole >= 0.5);
}
