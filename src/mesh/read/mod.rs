//! The formats. Each reader says what is wrong with a file in a sentence about "it", and trusts no count or index.

mod fbx;
mod gltf;
mod pictures;
mod vox;

use super::document::Document;
use super::load::Files;
use std::path::{Path, PathBuf};

type Read<T> = Result<T, String>;

/// A binary file's first bytes say what it is, whatever it is called.
pub fn document(path: &Path, bytes: &[u8], files: &mut Files) -> Read<Document> {
    let document = match &*crate::input::extension(path) {
        _ if bytes.is_empty() => Err("it is empty".into()),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Err("it is a Git LFS pointer, and not the model: run `git lfs pull`".into())
        }
        _ if bytes.starts_with(b"glTF") => gltf::read(path, bytes, files),
        _ if bytes.starts_with(b"VOX ") => vox::read(bytes),
        _ if bytes.starts_with(b"Kaydara FBX") => fbx::read(path, bytes, ufbx::FileFormat::Fbx, files),
        "gltf" => gltf::read(path, bytes, files),
        "fbx" => fbx::read(path, bytes, ufbx::FileFormat::Fbx, files),
        "obj" => fbx::read(path, bytes, ufbx::FileFormat::Obj, files),
        "glb" | "vox" => Err("it does not start as such a file does".into()),
        _ => Err("a model is a .glb, .gltf, .fbx, .obj or .vox file".into()),
    }?;
    document.check_size().map(|()| document)
}

/// The path that a model gives for another file. Nothing is ever fetched, not even from a network share.
fn beside(model: &Path, name: &str) -> Read<PathBuf> {
    let name = name.replace('\\', "/");
    if name.contains("://") || name.starts_with("//") {
        return Err(format!("{name} is a URL, and none is ever fetched: save it beside the model"));
    }
    Ok(model.parent().unwrap_or(Path::new("")).join(name))
}
