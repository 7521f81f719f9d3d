//! Longitudes and latitudes as metres east and north of an origin, on WGS 84.

use glam::{DVec2, DVec3, dvec2, dvec3};

const EQUATOR_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;

/// The vertical at a longitude and latitude, and the place itself from the Earth's centre.
fn on_earth(degrees: DVec2) -> (DVec3, DVec3) {
    let ((sin_lon, cos_lon), (sin_lat, cos_lat)) =
        (degrees.x.to_radians().sin_cos(), degrees.y.to_radians().sin_cos());
    let (up, squashed) = (dvec3(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat), (1.0 - FLATTENING).powi(2));
    (
        up,
        up * dvec3(1.0, 1.0, squashed) * EQUATOR_RADIUS / (1.0 - (1.0 - squashed) * sin_lat * sin_lat).sqrt(),
    )
}

/// The middle of the box round some places, which may lie across the 180th meridian.
pub fn middle(places: impl Iterator<Item = DVec2> + Clone) -> DVec2 {
    let boxed = |from: f64| {
        let places = places.clone().map(|at| at.with_x((at.x - from).rem_euclid(360.0) + from));
        places.fold([DVec2::MAX, DVec2::MIN], |[min, max], at| [min.min(at), max.max(at)])
    };
    let (usual, across) = (boxed(-180.0), boxed(0.0));
    let [min, max] = if across[1].x - across[0].x < usual[1].x - usual[0].x - 1e-9 { across } else { usual };
    min.midpoint(max)
}

/// An azimuthal equidistant map: each place has its true bearing and distance from the origin.
pub fn projection(origin: DVec2) -> impl Fn(DVec2) -> DVec2 + Sync {
    let (up, centre) = on_earth(origin);
    let east = DVec2::from_angle(origin.x.to_radians()).perp().extend(0.0);
    let north = up.cross(east);
    move |degrees| {
        let (own_up, place) = on_earth(degrees);
        let (chord, half_angle) = (place - centre, (own_up.distance(up) / 2.0).min(1.0).asin());
        let arc = chord.length() * if half_angle > 0.0 { half_angle / half_angle.sin() } else { 1.0 };
        dvec2(chord.dot(east), chord.dot(north)).normalize_or_zero() * arc
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_the_ellipsoids_and_the_date_line_is_no_edge() {
        // A degree of the equator, a degree of a meridian at 45°, and the equator to a pole.
        for (origin, place, metres, within) in [
            (dvec2(179.5, 0.0), dvec2(-179.5, 0.0), dvec2(111_319.5, 0.0), 1.0),
            (dvec2(7.0, 44.5), dvec2(7.0, 45.5), dvec2(0.0, 111_131.8), 1.0),
            (dvec2(7.0, 0.0), dvec2(7.0, 90.0), dvec2(0.0, 10_001_966.0), 1000.0),
        ] {
            assert!(projection(origin)(place).distance(metres) < within, "{}", projection(origin)(place));
        }
        assert_eq!(middle([dvec2(179.0, 1.0), dvec2(-177.0, 3.0)].into_iter()), dvec2(181.0, 2.0));
    }
}
