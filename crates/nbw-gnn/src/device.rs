//! The backends that can be chosen at run time.

use crate::GnnError;

/// Where a network runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The CPU through burn-flex, on rayon's current pool.
    #[default]
    Cpu,
    /// The CPU through burn-ndarray, which is slower.
    NdArray,
    /// The first NVIDIA GPU that `CUDA_VISIBLE_DEVICES` shows. Needs the `cuda` feature.
    Cuda,
    /// A GPU through Vulkan, Metal or DirectX. Needs the `wgpu` feature.
    Wgpu,
}

/// Evaluates `$body`, a `Result`, with `$backend` as the backend of `$device`.
macro_rules! on_backend {
    ($device:expr, $backend:ident => $body:expr) => {
        $device.check().and_then(|()| match $device {
            #[cfg(feature = "cuda")]
            $crate::Device::Cuda => {
                type $backend = burn::backend::Cuda;
                $body
            }
            #[cfg(feature = "wgpu")]
            $crate::Device::Wgpu => {
                type $backend = burn::backend::Wgpu;
                $body
            }
            $crate::Device::NdArray => {
                type $backend = burn::backend::NdArray;
                $body
            }
            _ => {
                type $backend = burn::backend::Flex;
                $body
            }
        })
    };
}
pub(crate) use on_backend;

const NAMES: [(Device, &str); 4] =
    [(Device::Cpu, "cpu"), (Device::NdArray, "ndarray"), (Device::Cuda, "cuda"), (Device::Wgpu, "wgpu")];

impl Device {
    /// Whether the device is there. Burn would panic on one that is not.
    pub fn check(self) -> Result<(), GnnError> {
        let missing = match self {
            Self::Cpu | Self::NdArray => None,
            Self::Cuda => missing_for_cuda(),
            Self::Wgpu => missing_for_wgpu(),
        };
        missing.map_or(Ok(()), |cause| Err(GnnError::Device(format!("cannot use the {self} device: {cause}"))))
    }
}

impl std::fmt::Display for Device {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(NAMES[*self as usize].1)
    }
}

impl std::str::FromStr for Device {
    type Err = GnnError;

    fn from_str(text: &str) -> Result<Self, GnnError> {
        let named = NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        named
            .map(|&(device, _)| device)
            .ok_or_else(|| GnnError::Invalid("the devices are cpu, ndarray, cuda and wgpu".into()))
    }
}

#[cfg(not(feature = "cuda"))]
fn missing_for_cuda() -> Option<&'static str> {
    Some("this build lacks it; build with `--features cuda`")
}

#[cfg(feature = "cuda")]
#[expect(unsafe_code)]
fn missing_for_cuda() -> Option<&'static str> {
    // SAFETY: these only open NVIDIA's libraries, as the backend is about to.
    let (has_driver, has_compiler) =
        unsafe { (cudarc::driver::sys::is_culib_present(), cudarc::nvrtc::sys::is_culib_present()) };
    if !has_driver {
        Some("no NVIDIA driver (libcuda) was found")
    } else if cudarc::driver::CudaContext::device_count().unwrap_or(0) == 0 {
        Some("the NVIDIA driver shows no GPU")
    } else if !has_compiler || cubecl::cuda::install::cuda_path().is_none() {
        Some("the CUDA toolkit was not found; put libnvrtc on the library path, and set CUDA_PATH")
    } else {
        None
    }
}

#[cfg(not(feature = "wgpu"))]
fn missing_for_wgpu() -> Option<&'static str> {
    Some("this build lacks it; build with `--features wgpu`")
}

#[cfg(feature = "wgpu")]
fn missing_for_wgpu() -> Option<&'static str> {
    use cubecl::wgpu::{AutoGraphicsApi, GraphicsApi};
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    cubecl::future::block_on(instance.enumerate_adapters(AutoGraphicsApi::backend().into()))
        .is_empty()
        .then_some("no graphics adapter was found")
}
