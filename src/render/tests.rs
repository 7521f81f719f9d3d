//! Tests that reach inside a renderer: how its work is cut up, and a device that misbehaves.

use super::backend::Choice;
use super::*;
use crate::device::fault_injection::{ABANDON, alone};
use crate::raster::Budget;

const CAMP: &str = include_str!("../../scenes/camp.toml");

fn hamlet() -> Scene {
    Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/hamlet.toml")).unwrap()
}

fn renderer(backend: Backend) -> Renderer {
    Renderer::new(&Options { backend, ..Options::default() }).unwrap()
}

#[test]
fn tiny_bands_and_chunks_change_no_byte() {
    let [camp, valley] =
        [CAMP, include_str!("../../scenes/valley.toml")].map(|text| Scene::from_toml(text).unwrap());
    for (scene, backend, held) in [
        (&camp, Backend::Cpu, 5000),
        (&camp, Backend::Gpu, 5000),
        (&camp, Backend::Gpu, 1 << 26),
        (&valley, Backend::Cpu, 5000),
        (&hamlet(), Backend::Cpu, 5000),
        (&hamlet(), Backend::Gpu, 1 << 26),
    ] {
        let mut renderer = renderer(backend);
        let whole = renderer.render_with_buffers(scene).unwrap();
        renderer.compositor.max_held = held;
        renderer.band_pixels = 13 * scene.size.x as usize;
        renderer.engine.as_mut().unwrap().rasterizer.budget =
            Budget { pixels: 3000, primitives: 200, pieces: 9 };
        assert!(renderer.render_with_buffers(scene).unwrap() == whole, "{backend:?}");
    }
}

#[test]
fn the_shaders_compose_moving_water_as_the_twin_does() {
    let pond = "canvas.size = [90, 60]\ncamera.px_per_m = 14\nground.material = 'water'\nfigure = [{ species = 'elk', pose = 'walk' }]";
    for text in [pond, include_str!("../../scenes/hillside.toml"), include_str!("../../scenes/valley.toml")] {
        let (mut scene, [mut ours, mut twin]) =
            (Scene::from_toml(text).unwrap(), [Backend::Gpu, Backend::Cpu].map(renderer));
        assert!(scene.has_water());
        for (time, shift) in [(0.0, [0.0, 0.0]), (0.5, [0.0, 0.0]), (0.75, [7.0, -3.0]), (1.0, [-4.0, 5.0])] {
            scene.camera.shift = shift.into();
            let [a, b] =
                [&mut ours, &mut twin].map(|own| own.render_with(&scene, &Request::at(time)).unwrap().0);
            assert!(a == b, "{} at {time}", scene.name);
            assert!(ours.take_device_cost().unwrap().picture_bytes > 0, "the twin composed it");
        }
    }
}

#[test]
fn a_dispatch_that_the_driver_drops_is_noticed_and_the_picture_drawn_again() {
    alone(|| {
        let of_solids = [
            "prepare",
            "bin",
            "trace",
            "footprint",
            "sun_grid",
            "shadow",
            "probe",
            "measure",
            "place",
            "pack",
            "band",
            "finish",
        ];
        let of_meshes =
            ["skin", "triangles", "large_triangles", "resolve", "mesh_boxes", "mesh_shadow", "mesh_probe"];
        let scenes = [Scene::from_toml(CAMP).unwrap(), hamlet()];
        let wanted = scenes.each_ref().map(|scene| renderer(Backend::Gpu).render(scene).unwrap());
        for (entry, which) in
            of_solids.map(|entry| (entry, 0)).into_iter().chain(of_meshes.map(|entry| (entry, 1)))
        {
            let (mut renderer, scene, wanted) = (renderer(Backend::Gpu), &scenes[which], &wanted[which]);
            ABANDON.set(Some(entry));
            assert!(renderer.render(scene).unwrap() == *wanted, "{entry}");
            let remarks = renderer.take_remarks().concat();
            assert!(
                remarks.ends_with("it left some of its work undone; a second try worked"),
                "{entry}: {remarks}"
            );
        }
    });
}

#[test]
fn rounding_as_a_gpu_may_seldom_changes_a_pixel_and_never_breaks_the_promise() {
    let (mut jittered, mut twin, mut differing) =
        (renderer(Backend::Cpu), renderer(Backend::Cpu), Vec::new());
    jittered.use_engine(Choice::gpu(Arc::new(Gpu::jittered())));
    let mut depths_differ = 0;
    for seed in 0..60 {
        let scene = Scene::from_toml_with(CAMP, &crate::Overrides { seed: Some(seed), ..Default::default() })
            .unwrap();
        let [(ours, a), (theirs, b)] =
            [&mut jittered, &mut twin].map(|own| own.render_with_buffers(&scene).unwrap());
        let busy =
            b.id.iter().zip(&b.footprint).filter(|(id, footprint)| **id != 0 || **footprint != 0).count();
        let differ = ours.inks.iter().zip(&theirs.inks).filter(|(a, b)| a != b).count();
        assert!(differ * 1000 <= busy, "seed {seed}: {differ} of {busy}");
        differing.extend((differ > 0).then_some((seed, differ)));
        depths_differ += a.depth.iter().zip(&b.depth).filter(|(a, b)| a != b).count();
    }
    println!("seeds that differ, and by how many pixels: {differing:?}; depths that differ: {depths_differ}");
    assert!(jittered.take_remarks().is_empty() && depths_differ > 60, "the jitter reached nothing");
    assert!(differing.len() <= 1, "{differing:?}");
}

#[test]
fn the_shaders_records_are_laid_out_as_in_rust() {
    crate::device::check_layouts(&crate::raster::SHADERS, crate::raster::layouts());
    crate::device::check_layouts(&crate::compose::SHADERS, crate::compose::layouts());
}

#[test]
fn every_kernel_translates_to_msl_hlsl_and_spirv() {
    use naga::back::{hlsl, msl, pipeline_constants, spv};
    let mut kernels = 0;
    for (shaders, variants) in [(&crate::raster::SHADERS, 3), (&crate::compose::SHADERS, 2)] {
        let module = naga::front::wgsl::parse_str(&shaders.whole()).unwrap();
        let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
            .validate(&module)
            .unwrap();
        for (entry, variant) in
            module.entry_points.iter().flat_map(|entry| (0..variants).map(move |n| (entry, n)))
        {
            assert!(entry.workgroup_size.iter().product::<u32>() >= 64);
            let constants = [("VARIANT".to_owned(), f64::from(variant))].into_iter().collect();
            let (module, info) = pipeline_constants::process_overrides(
                &module,
                &info,
                Some((entry.stage, &entry.name)),
                &constants,
            )
            .unwrap();
            let storage = module
                .global_variables
                .iter()
                .filter(|(_, own)| matches!(own.space, naga::AddressSpace::Storage { .. }));
            assert!(storage.count() <= 8, "{}", entry.name);

            let options = msl::Options { lang_version: (2, 0), ..Default::default() };
            let (metal, names) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            assert!(metal.contains("kernel void") && names.entry_point_names[0].is_ok(), "{}", entry.name);
            let mut text = String::new();
            let names = hlsl::Writer::new(&mut text, &Default::default(), &Default::default())
                .write(&module, &info, None)
                .unwrap();
            assert!(text.contains("[numthreads(") && names.entry_point_names[0].is_ok(), "{}", entry.name);
            assert!(spv::write_vec(&module, &info, &Default::default(), None).unwrap().len() > 100);
            kernels += 1;
        }
    }
    assert_eq!(kernels, 17 * 3 + 2 * 2);
}
