//! Each scene in `tests/pictures` draws the PNG beside it. Look at a change before you accept it with
//! `INSTA_UPDATE=always`.

use crate::support::*;
use dotform::{Backend, Painter, Renderer, Scene};
use std::path::Path;

fn colours(path: &Path) -> Vec<u8> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND | png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut rgba).unwrap();
    rgba
}

#[test]
fn every_species_and_kind_looks_as_expected_on_both_back_ends() {
    let mut scenes = files_under(&repository("tests/pictures"));
    scenes.retain(|path| path.extension().is_some_and(|end| end == "toml"));
    assert!(scenes.len() >= 9);
    let accept = std::env::var("INSTA_UPDATE").is_ok_and(|when| when == "always");
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut renderer = Renderer::new(&options(backend, Painter::Auto)).unwrap();
        for path in &scenes {
            let picture = renderer.render(&Scene::load(path).unwrap()).unwrap();
            let expected = path.with_extension("png");
            if accept && backend == Backend::Cpu {
                picture.save(&expected).unwrap();
            }
            assert!(picture.rgba() == colours(&expected), "{} on {backend:?}", path.display());
        }
    }
}
