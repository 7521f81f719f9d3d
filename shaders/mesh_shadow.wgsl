// Whether a ray to the sun meets a mesh. The sun's grid lists a mesh as one box, and within that the ray goes down a
// tree of boxes over runs of its triangles. An instance's `samples` is where its boxes start, lowest level first.

// A box is its greatest x, y and z and the negatives of its least x and y, all plus `Z_BIAS`, so that 0 is empty.
const BOX_WORDS = 5u;

fn boxes_at(instance: MeshInstance, level: u32) -> u32 {
    return ((instance.firsts.w - 1u) >> (firstTrailingBit(BRANCHES) * (level + 1u))) + 1u;
}

fn corners_of(instance: MeshInstance, triangle: u32) -> array<vec3i, 3> {
    let at = instance.triangles + TRIANGLE_WORDS * triangle;
    return array(vertex_of(instance, meshes[at]).xyz, vertex_of(instance, meshes[at + 1u]).xyz, vertex_of(instance, meshes[at + 2u]).xyz);
}

fn grow_word(at: u32, value: i32) {
    if atomicLoad(&scratch[at]) < value + Z_BIAS { atomicMax(&scratch[at], value + Z_BIAS); }
}

fn grow_boxes(item: u32) {
    let instance = instance_of(BY_TRIANGLE, item);
    var index = item - instance.firsts[BY_TRIANGLE];
    let corners = corners_of(instance, index);
    let low = min(min(corners[0], corners[1]), corners[2]);
    let high = max(max(corners[0], corners[1]), corners[2]);
    var first = instance.samples;
    for (var level = 0u; level < u32(instance.size.x); level++) {
        index /= BRANCHES;
        let at = first + BOX_WORDS * index;
        grow_word(at, high.x);
        grow_word(at + 1u, high.y);
        grow_word(at + 2u, high.z);
        grow_word(at + 3u, -low.x);
        grow_word(at + 4u, -low.y);
        first += BOX_WORDS * boxes_at(instance, level);
    }
}

// An invocation takes a triangle, and grows each box that it lies under.
@compute @workgroup_size(GROUP)
fn mesh_boxes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let item = invocation(group, local);
    if item < params.count { grow_boxes(item); }
    stamp(item, params.count);
}

fn box_word(at: u32) -> f32 {
    return f32(atomicLoad(&scratch[at]) - Z_BIAS) * (1.0 / f32(FINE));
}

// Products are compared and not subtracted, so that two triangles agree about the edge between them.
fn is_over(instance: MeshInstance, triangle: u32, p: vec3f) -> bool {
    let corners = corners_of(instance, triangle);
    let a = vec3f(corners[0]) * (1.0 / f32(FINE)) - p;
    let b = vec3f(corners[1]) * (1.0 / f32(FINE)) - p;
    let c = vec3f(corners[2]) * (1.0 / f32(FINE)) - p;
    let left = vec3f(b.x, c.x, a.x) * vec3f(c.y, a.y, b.y);
    let right = vec3f(b.y, c.y, a.y) * vec3f(c.x, a.x, b.x);
    let weights = left - right;
    let area = weights.x + weights.y + weights.z;
    if !(all(left >= right) || all(left <= right)) || dot3(weights, vec3f(a.z, b.z, c.z)) * area <= 0.0 { return false; }
    let at = instance.triangles + TRIANGLE_WORDS * triangle;
    let paint = meshes[at + 3u];
    return (paint & HOLES) == 0u || map_texel(instance, paint, meshes[at + 4u], vec2u(weights.yz / area * f32(paint >> MAP_SIDE))) != HOLE;
}

fn mesh_meets(instance: MeshInstance, point: vec3f) -> bool {
    let p = point + vec3f(0.0, 0.0, SHADOW_BIAS);
    let top = u32(instance.size.x) - 1u;
    var level = top;
    var index = 0u;
    var first = instance.samples + BOX_WORDS * u32(instance.size.y);
    while index < boxes_at(instance, level) {
        let at = first + BOX_WORDS * index;
        let is_near = p.x <= box_word(at) && p.y <= box_word(at + 1u) && p.z < box_word(at + 2u)
            && -p.x <= box_word(at + 3u) && -p.y <= box_word(at + 4u);
        if is_near && level > 0u {
            level--;
            index *= BRANCHES;
            first -= BOX_WORDS * boxes_at(instance, level);
            continue;
        }
        for (var n = index * BRANCHES; is_near && n < min((index + 1u) * BRANCHES, instance.firsts.w); n++) {
            if is_over(instance, n, p) { return true; }
        }
        index++;
        while index % BRANCHES == 0u && level < top {
            first += BOX_WORDS * boxes_at(instance, level);
            level++;
            index /= BRANCHES;
        }
    }
    return false;
}

fn in_mesh_shadow(body: u32, in_view: vec3f) -> bool {
    let ray = ray_to_sun(body, in_view);
    var shaded = false;
    for (var n = ray.first; n < ray.end && !shaded; n++) {
        let instance = instances[lists[n]];
        shaded = instance.body != body && mesh_meets(instance, ray.point + between(origins[instance.body].xyz, origins[body].xyz));
    }
    return shaded;
}

// As `shadow` and `probe`. They are apart because one kernel could not bind the buffers of both.
@compute @workgroup_size(GROUP)
fn mesh_shadow(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let pixel = invocation(group, local);
    let index = params.first + pixel / LANES;
    if asks_for_sun(pixel) && in_mesh_shadow(tiles[index].body, hit_point(index, pixel % LANES)) {
        hits[index].cover[pixel % LANES] |= SHADED;
    }
    stamp(pixel, LANES * counts[0].w);
}

@compute @workgroup_size(GROUP)
fn mesh_probe(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = invocation(group, local);
    if index < params.count && probed[index] == 0u {
        probed[index] = u32(in_mesh_shadow(probes[index].body, probes[index].point));
    }
    stamp(index, params.count);
}
