//! Structs that the shaders read. Each stands once, in Rust, and its WGSL is generated.

use glam::{Mat4, Vec2, Vec3, Vec4};

/// A type that has the same bytes in WGSL.
pub trait Wgsl: bytemuck::Pod {
    /// The alignment that a uniform buffer needs of it.
    const ALIGN: usize;

    fn name() -> String;
}

macro_rules! built_in {
    ($($ty:ty = $name:literal, $align:literal;)+) => {$(
        impl Wgsl for $ty {
            const ALIGN: usize = $align;

            fn name() -> String {
                $name.into()
            }
        }
    )+};
}

built_in! {
    u32 = "u32", 4;
    f32 = "f32", 4;
    Vec2 = "vec2f", 8;
    Vec3 = "vec3f", 16;
    Mat4 = "mat4x4f", 16;
}

impl<const N: usize> Wgsl for [Vec4; N] {
    const ALIGN: usize = 16;

    fn name() -> String {
        format!("array<vec4f, {N}>")
    }
}

/// Declares a struct, and gives it a `declaration()` in WGSL. It compiles only if neither language
/// pads it, so the two layouts agree.
macro_rules! uniform {
    ($(#[$meta:meta])* $Name:ident { $($(#[$doc:meta])* $vis:vis $field:ident: $ty:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $Name {
            $($(#[$doc])* $vis $field: $ty,)+
        }

        const _: () = {
            use $crate::render::uniform::Wgsl;

            $(assert!(std::mem::offset_of!($Name, $field) % <$ty>::ALIGN == 0, stringify!($field));)+
            assert!(size_of::<$Name>() % <$Name>::ALIGN == 0);

            impl Wgsl for $Name {
                const ALIGN: usize = 16;

                fn name() -> String {
                    stringify!($Name).into()
                }
            }

            impl $Name {
                pub(super) fn declaration() -> String {
                    let fields = [$(format!("{}: {}", stringify!($field), <$ty>::name())),+];
                    format!("struct {} {{ {} }}\n", Self::name(), fields.join(", "))
                }
            }
        };
    };
}
pub(super) use uniform;
