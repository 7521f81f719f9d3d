//! Records that Rust and WGSL both declare, and the one that every dispatch is given.

/// Declares records, and for tests `layouts`, which lists them.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }
        )*

        #[cfg(all(test, feature = "gpu"))]
        pub fn layouts() -> Vec<crate::device::Layout> {
            vec![$((
                stringify!($name),
                size_of::<$name>(),
                vec![$((stringify!($field), std::mem::offset_of!($name, $field))),*],
            )),*]
        }
    };
}
pub(crate) use records;

/// Invocations to a workgroup.
#[cfg(feature = "gpu")]
pub const GROUP: u32 = 64;

#[cfg(feature = "gpu")]
records! {
    /// One dispatch. Each kernel says what the first five mean to it.
    struct Params {
        mode: u32,
        first: u32,
        count: u32,
        skip: u32,
        take: u32,
        /// Which word of `stamps` it signs, and what that must come to.
        stamp: u32,
        serial: u32,
        pad: u32,
    }
}

/// A record's name and size, and the names and offsets of its fields.
#[cfg(all(test, feature = "gpu"))]
pub type Layout = (&'static str, usize, Vec<(&'static str, usize)>);

/// Holds some shaders' records to those of Rust.
#[cfg(all(test, feature = "gpu"))]
pub fn check_layouts(shaders: &super::Shaders, own: Vec<Layout>) {
    let module = naga::front::wgsl::parse_str(&shaders.whole()).unwrap();
    for (name, size, mut fields) in own.into_iter().chain(layouts()) {
        let found = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).expect(name).1;
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
        fields.retain(|field| field.0 != "pad");
        let members = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
        let members: Vec<_> = members.filter(|member| member.0 != "pad").collect();
        assert_eq!((*span as usize, members), (size, fields), "{name}");
    }
}
