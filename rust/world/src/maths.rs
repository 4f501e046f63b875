//! Takes the place of the system's maths library, whose last digits differ between systems.
//!
//! Rapier and parry call a few of its functions even with `enhanced-determinism`: a sine for the
//! limits of a pin joint, and a logarithm to plan the upkeep of the broad phase. No setting avoids
//! them, so the functions are defined here, and the linker binds those calls to these.

/// Gives a function of the `libm` crate its name in C.
macro_rules! provide {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        // SAFETY: it has the signature and the meaning of the C function with this name, so any
        // caller of that one may get this one.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) $(-> $result)? $body

        // An exported ELF symbol would lose to the one that the program has loaded already.
        #[cfg(all(unix, not(target_vendor = "apple"), not(target_family = "wasm")))]
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));
    )*};
}

provide! {
    sinf(x: f32) -> f32 { libm::sinf(x) }
    cosf(x: f32) -> f32 { libm::cosf(x) }
    atanf(x: f32) -> f32 { libm::atanf(x) }
    atan2f(y: f32, x: f32) -> f32 { libm::atan2f(y, x) }
    expf(x: f32) -> f32 { libm::expf(x) }
    log2f(x: f32) -> f32 { libm::log2f(x) }
    sin(x: f64) -> f64 { libm::sin(x) }
    pow(x: f64, y: f64) -> f64 { libm::pow(x, y) }
}

// The compiler joins the sine and the cosine of one angle into one call, where the system has that.
#[cfg(all(unix, not(target_vendor = "apple")))]
provide! {
    sincosf(x: f32, sine: &mut std::mem::MaybeUninit<f32>, cosine: &mut std::mem::MaybeUninit<f32>) {
        let both = libm::sincosf(x);
        sine.write(both.0);
        cosine.write(both.1);
    }
}

#[cfg(target_vendor = "apple")]
#[repr(C)]
struct SineAndCosine(f32, f32);

#[cfg(target_vendor = "apple")]
provide! {
    __sincosf_stret(x: f32) -> SineAndCosine {
        let (sine, cosine) = libm::sincosf(x);
        SineAndCosine(sine, cosine)
    }
}
