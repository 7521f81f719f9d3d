// Sets each primitive's bit in the squares that it may touch, and makes a tile of each such square. Bits keep the
// primitives in order whichever invocation comes first, and there is one for each, so no tile has a cap.

fn cell_of(v: vec2f, over_side: f32) -> vec2i {
    return vec2i(floor(clamp(v * over_side, vec2f(-1.0), vec2f(1e6))));
}

// The first and the last of some squares.
struct Cells { first: vec2i, last: vec2i }

// `inset` leaves that much of each square's rim out of account, or adds to it if negative.
fn cells_under(outline: Outline, over_side: f32, inset: f32, cells: vec2i) -> Cells {
    return Cells(max(cell_of(outline.min + inset, over_side), vec2i(0)), min(cell_of(outline.max - inset, over_side), cells - 1));
}

// The first and the last column that the outline's strip crosses in a row.
fn columns_under(outline: Outline, over_side: f32, inset: f32, within: Cells, row: i32) -> vec2i {
    let strip = outline.strip;
    if abs(strip.x) <= 1e-3 * abs(strip.y) { return vec2i(within.first.x, within.last.x); }
    let side = 1.0 / over_side;
    let half = (outline.half_width + abs(strip.y) * (side * 0.5 - inset)) / abs(strip.x) - inset;
    let middle = -(strip.y * (f32(row) + 0.5) * side + strip.z) / strip.x;
    let ends = cell_of(vec2f(middle - half, middle + half), over_side);
    return vec2i(max(ends.x, within.first.x), min(ends.y, within.last.x));
}

fn add_tile(tile: MaskedTile) {
    let index = atomicAdd(&new_counts[3], 1u);
    new_tiles[params.first + index] = tile;
    // Each count of workgroups starts at 1.
    if index > 0u && index % (GROUP / LANES) == 0u {
        atomicAdd(&new_counts[4], 1u);
        if index % (GROUP / TILE) == 0u { atomicAdd(&new_counts[0], 1u); }
        if index % GROUP == 0u { atomicAdd(&new_counts[8], 1u); }
    }
}

fn bin_item(item: u32) {
    let block = blocks[items[item]];
    let outline = outlines[item];
    let bit = item - block.first_item;
    let over_side = 1.0 / f32(TILE);
    let within = cells_under(outline, over_side, RIM, block.cells);
    for (var row = within.first.y; row <= within.last.y; row++) {
        let columns = columns_under(outline, over_side, RIM, within, row);
        for (var column = columns.x; column <= columns.y; column++) {
            let square = u32(row * block.cells.x + column);
            let mask = block.masks + square * block.words;
            if atomicOr(&new_masks[mask + bit / 32u], 1u << (bit % 32u)) == 0u && atomicExchange(&new_masks[block.flags + square], 1u) == 0u {
                let corner = vec2i(block.corner) + vec2i(column, row) * i32(TILE);
                let head = (u32(column) << PACKED_COLUMN) | (u32(row) << PACKED_ROW) | block.mode;
                add_tile(MaskedTile(corner, mask, block.words, block.first, block.body, block.link, head));
            }
        }
    }
}

// Tiles go from `first` on.
@compute @workgroup_size(GROUP)
fn bin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let item = invocation(group, local);
    if item < params.count { bin_item(item); }
    stamp(item, params.count);
}

// Goes through a tile's primitives in order. There are no more once `bits` is 0.
struct Cursor { word: u32, bits: u32 }

fn skip_empty_words(tile: MaskedTile, start: Cursor) -> Cursor {
    var cursor = start;
    while cursor.bits == 0u && cursor.word + 1u < tile.words {
        cursor = Cursor(cursor.word + 1u, masks[tile.mask + cursor.word + 1u]);
    }
    return cursor;
}

fn first_primitive(tile: MaskedTile) -> Cursor {
    return skip_empty_words(tile, Cursor(0u, masks[tile.mask]));
}

fn next_primitive(tile: MaskedTile, cursor: Cursor) -> Cursor {
    return skip_empty_words(tile, Cursor(cursor.word, cursor.bits & (cursor.bits - 1u)));
}

fn primitive_at(tile: MaskedTile, cursor: Cursor) -> u32 {
    return tile.first + 32u * cursor.word + firstTrailingBit(cursor.bits);
}
