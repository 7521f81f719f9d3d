//! Embree 3, loaded at run time so that nothing else needs it to build.

use libloading::Library;
use rayon::prelude::*;
use std::ffi::{CString, c_char, c_void};
use std::mem::ManuallyDrop;

type Handle = *mut c_void;

const ROUND_LINEAR_CURVE: u32 = 16;
const INDEX_BUFFER: u32 = 0;
const VERTEX_BUFFER: u32 = 1;
const UINT: u32 = 0x5001;
const FLOAT4: u32 = 0x9004;
const COHERENT: u32 = 1;
const NO_HIT: u32 = u32::MAX;
/// Rays start this many pixels in front of the camera's target.
const START: f32 = 2048.0;

/// `RTCRayHit16`.
#[repr(C, align(64))]
#[derive(Default)]
struct Packet {
    origin: [[f32; 16]; 3],
    near: [f32; 16],
    direction: [[f32; 16]; 3],
    time: [f32; 16],
    far: [f32; 16],
    mask_id_flags: [[u32; 16]; 3],
    normal_uv: [[f32; 16]; 5],
    primitive: [u32; 16],
    geometry: [u32; 16],
    instance: [u32; 16],
}

/// `RTCIntersectContext`.
#[repr(C)]
struct Context {
    flags: u32,
    filter: usize,
    instance: u32,
    least_width: f32,
}

#[repr(C, align(64))]
struct Valid([i32; 16]);

/// Spheres of column, row, depth and radius in pixels, and the first sphere of each cone.
#[derive(Default)]
pub struct Curves {
    pub spheres: Vec<[f32; 4]>,
    pub cones: Vec<u32>,
}

pub struct Embree {
    /// Never unloaded, since its threads outlive it.
    library: ManuallyDrop<Library>,
    device: Handle,
}

/// Calls a function of the library, which must have this signature.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {
        $library.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(stringify!($name).as_bytes()).unwrap()($($argument),*)
    };
}

impl Embree {
    pub fn open(threads: usize) -> Result<Self, libloading::Error> {
        let settings = CString::new(format!("threads={threads}")).unwrap();
        // SAFETY: this is Embree 3, and the signature is that of its header.
        unsafe {
            let library = ManuallyDrop::new(Library::new("libembree3.so.3")?);
            let device = call!(library, rtcNewDevice(settings.as_ptr() => *const c_char) -> Handle);
            Ok(Self { library, device })
        }
    }

    /// Builds the tree and casts one packet of sixteen rays into each wanted pixel. Returns how many of each
    /// pixel's rays hit.
    pub fn coverage(&self, curves: &Curves, wanted: &[bool], width: usize) -> Vec<u8> {
        let library = &self.library;
        let mut coverage = vec![0; wanted.len()];
        // SAFETY: the signatures and layouts are those of Embree 3's headers, each buffer is filled with the
        // count that it was made for, and a committed scene may be traced from many threads.
        unsafe {
            let scene = call!(library, rtcNewScene(self.device => Handle) -> Handle);
            let geometry =
                call!(library, rtcNewGeometry(self.device => Handle, ROUND_LINEAR_CURVE => u32) -> Handle);
            let buffer = |kind: u32, format: u32, stride: usize, count: usize| {
                call!(library, rtcSetNewGeometryBuffer(
                    geometry => Handle, kind => u32, 0 => u32, format => u32, stride => usize, count => usize
                ) -> Handle)
            };
            let Curves { spheres, cones } = curves;
            buffer(VERTEX_BUFFER, FLOAT4, 16, spheres.len())
                .cast::<[f32; 4]>()
                .copy_from(spheres.as_ptr(), spheres.len());
            buffer(INDEX_BUFFER, UINT, 4, cones.len()).cast::<u32>().copy_from(cones.as_ptr(), cones.len());
            call!(library, rtcCommitGeometry(geometry => Handle));
            call!(library, rtcAttachGeometry(scene => Handle, geometry => Handle) -> u32);
            call!(library, rtcReleaseGeometry(geometry => Handle));
            call!(library, rtcCommitScene(scene => Handle));

            type Intersect = unsafe extern "C" fn(&Valid, usize, &mut Context, &mut Packet);
            let (intersect, address) =
                (*library.get::<Intersect>(b"rtcIntersect16").unwrap(), scene as usize);
            coverage.par_chunks_mut(width).zip(wanted.par_chunks(width)).enumerate().for_each(
                |(y, (row, wanted))| {
                    let mut context =
                        Context { flags: COHERENT, filter: 0, instance: NO_HIT, least_width: 0.0 };
                    for x in (0..width).filter(|&x| wanted[x]) {
                        let offsets = |pixel: usize, cell: fn(usize) -> usize| {
                            std::array::from_fn(|n| pixel as f32 + (cell(n) as f32 + 0.5) / 4.0)
                        };
                        let mut packet = Packet {
                            origin: [offsets(x, |n| n % 4), offsets(y, |n| n / 4), [-START; 16]],
                            direction: [[0.0; 16], [0.0; 16], [1.0; 16]],
                            far: [f32::INFINITY; 16],
                            mask_id_flags: [[u32::MAX; 16], [0; 16], [0; 16]],
                            geometry: [NO_HIT; 16],
                            ..Packet::default()
                        };
                        intersect(&Valid([-1; 16]), address, &mut context, &mut packet);
                        row[x] = packet.geometry.iter().filter(|&&id| id != NO_HIT).count() as u8;
                    }
                },
            );
            call!(library, rtcReleaseScene(scene => Handle));
        }
        coverage
    }
}
