// Moves a mesh's vertices by its bones, into one view. Each product is cut to a whole number before it is added, so
// nothing can be fused or reordered.

const INFLUENCE_WORDS = 5u;
// Which of an instance's `firsts` an invocation counts in.
const BY_VERTEX = 0u;
const BY_TRIANGLE = 1u;
const BY_SQUARE = 2u;

// The last of the dispatch's `take` instances that starts at or before an item.
fn instance_of(by: u32, item: u32) -> MeshInstance {
    var low = 0u;
    var high = params.take;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if instances[middle].firsts[by] <= item { low = middle; } else { high = middle; }
    }
    return instances[low];
}

fn vertex_of(instance: MeshInstance, vertex: u32) -> vec4i {
    let at = instance.skinned + 4u * vertex;
    return vec4i(atomicLoad(&scratch[at]), atomicLoad(&scratch[at + 1u]), atomicLoad(&scratch[at + 2u]), atomicLoad(&scratch[at + 3u]));
}

fn skin_vertex(item: u32) {
    let instance = instance_of(BY_VERTEX, item);
    let vertex = item - instance.firsts[BY_VERTEX];
    var sum = vec4i(0);
    for (var n = meshes[instance.starts + vertex]; n < meshes[instance.starts + vertex + 1u]; n++) {
        let at = instance.influences + INFLUENCE_WORDS * n;
        let point = bitcast<vec4f>(vec4u(meshes[at], meshes[at + 1u], meshes[at + 2u], meshes[at + 3u]));
        let bone = bones[instance.bones + meshes[at + 4u]];
        sum += vec4i(bone[0] * point.x) + vec4i(bone[1] * point.y) + vec4i(bone[2] * point.z) + vec4i(bone[3] * point.w);
    }
    let at = instance.skinned + 4u * vertex;
    atomicStore(&scratch[at], sum.x);
    atomicStore(&scratch[at + 1u], sum.y);
    atomicStore(&scratch[at + 2u], sum.z);
    atomicStore(&scratch[at + 3u], sum.w);
}

@compute @workgroup_size(GROUP)
fn skin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let item = invocation(group, local);
    if item < params.count { skin_vertex(item); }
    stamp(item, params.count);
}
