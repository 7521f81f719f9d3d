// Lists each caster in the cells of the sun's grid that it may touch, in three dispatches: count, allot and fill.
//
// `lists` starts with the entries allotted so far. Each cell then has four words: its count, where its list starts,
// and the greatest of its bodies and of their complements, which agree if it has only one.

fn cell_head(cell: vec2i) -> u32 {
    return 4u + 4u * u32(cell.y * sun.cells.x + cell.x);
}

fn list_item(item: u32) {
    let outline = outlines[item];
    let body = blocks[items[item]].body;
    let within = cells_under(outline, sun.over_side, -sun.slack, sun.cells);
    for (var row = within.first.y; row <= within.last.y; row++) {
        let columns = columns_under(outline, sun.over_side, -sun.slack, within, row);
        for (var column = columns.x; column <= columns.y; column++) {
            let head = cell_head(vec2i(column, row));
            if params.mode == 0u {
                atomicAdd(&new_lists[head], 1u);
                atomicMax(&new_lists[head + 2u], body);
                atomicMax(&new_lists[head + 3u], ~body);
            } else {
                atomicStore(&new_lists[atomicSub(&new_lists[head + 1u], 1u) - 1u], item);
            }
        }
    }
}

// The cell's start goes to its list's end, and comes back as the list is filled.
fn allot(cell: u32) {
    let count = atomicLoad(&new_lists[4u + 4u * cell]);
    if count > 0u {
        atomicStore(&new_lists[5u + 4u * cell], 4u + 4u * params.count + atomicAdd(&new_lists[0], count) + count);
    }
}

// `mode` is 0 to count, 1 to allot and 2 to fill.
@compute @workgroup_size(GROUP)
fn sun_grid(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = invocation(group, local);
    if index < params.count {
        if params.mode == 1u { allot(index); } else { list_item(index); }
    }
    stamp(index, params.count);
}
