"""Assembles a probe with ptxas and launches it through the CUDA driver."""

import ctypes
import subprocess
import sys
import tempfile
from ctypes import byref, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

from probes.experiment import Experiment

_BUFFER_BYTES = 4 << 20
_COMPUTE_CAPABILITY_MAJOR = 75
_TENSOR_MAP_BYTES = 128
_TENSOR_MAP_SWIZZLE = {32: 1, 64: 2, 128: 3}


class ProbeError(Exception):
    """A probe could not be run at all."""


def assemble(ptx: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, cubin = Path(folder, "probe.ptx"), Path(folder, "probe.cubin")
        source.write_text(ptx, encoding="utf-8")
        ptxas("-arch=sm_90a", str(source), "-o", str(cubin))
        return cubin.read_bytes()


def ptxas(*arguments: str) -> str:
    try:
        done = subprocess.run(["ptxas", *arguments], capture_output=True, encoding="utf-8")
    except FileNotFoundError:
        raise ProbeError("ptxas is not on the PATH; install CUDA 12.8 or later.") from None
    if done.returncode:
        raise ProbeError(f"ptxas refused the probe: {done.stderr.strip()}")
    return done.stdout


class Gpu:
    """The first CUDA device, for the life of the process."""

    def __init__(self) -> None:
        try:
            self._driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        except OSError:
            raise ProbeError("No CUDA driver was found; run the probes on a Hopper GPU.") from None
        device, major, context = c_int(), c_int(), c_void_p()
        name = ctypes.create_string_buffer(256)
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(device), 0)
        self._call("cuDeviceGetName", name, len(name), device)
        self._call("cuDeviceGetAttribute", byref(major), _COMPUTE_CAPABILITY_MAJOR, device)
        self.name = name.value.decode()
        if major.value != 9:
            raise ProbeError(f"{self.name} is not a Hopper GPU; run the probes on one.")
        self._call("cuDevicePrimaryCtxRetain", byref(context), device)
        self._call("cuCtxSetCurrent", context)
        # The kernels' parameters: registers, memory, output and tensor map
        self._buffers = [c_uint64() for _ in range(4)]
        for buffer in self._buffers:
            self._call("cuMemAlloc_v2", byref(buffer), c_size_t(_BUFFER_BYTES))
        self._kernels: dict[str, c_void_p] = {}

    def run(self, experiment: Experiment) -> bytes:
        registers, memory, output, tensor_map = self._buffers
        self._upload(registers, experiment.registers.tobytes())
        self._upload(memory, experiment.memory.tobytes())
        # An earlier launch's output must not pass for this one's.
        self._upload(output, b"\xff" * experiment.expected.size)
        if experiment.tma_span:
            self._upload(tensor_map, self._tensor_map(experiment, memory))
        parameters = (c_void_p * 4)(*map(ctypes.addressof, self._buffers))
        grid, block = (len(experiment.expected), 1, 1), (experiment.threads, 1, 1)
        kernel = self._kernel(experiment.ptx)
        self._call("cuLaunchKernel", kernel, *grid, *block, 0, None, parameters, None)
        result = ctypes.create_string_buffer(experiment.expected.size)
        self._call("cuMemcpyDtoH_v2", result, output, c_size_t(len(result)))
        return result.raw

    def _kernel(self, ptx: str) -> c_void_p:
        if ptx not in self._kernels:
            module, kernel = c_void_p(), c_void_p()
            self._call("cuModuleLoadData", byref(module), assemble(ptx))
            self._call("cuModuleGetFunction", byref(kernel), module, b"probe")
            self._kernels[ptx] = kernel
        return self._kernels[ptx]

    def _tensor_map(self, experiment: Experiment, address: c_uint64) -> bytes:
        """Bytes in rows as wide as the swizzle, with one trial's rows to a box."""
        span, memory = experiment.tma_span, experiment.memory
        room = ctypes.create_string_buffer(2 * _TENSOR_MAP_BYTES)
        aligned = ctypes.addressof(room) + -ctypes.addressof(room) % _TENSOR_MAP_BYTES
        sizes, strides = (c_uint64 * 2)(span, memory.size // span), (c_uint64 * 1)(span)
        box, steps = (c_uint32 * 2)(span, memory[0].size // span), (c_uint32 * 2)(1, 1)
        uint8, rank, interleave, promotion, fill = 0, 2, 0, 0, 0
        self._call(
            "cuTensorMapEncodeTiled",
            *(c_void_p(aligned), uint8, rank, address, sizes, strides, box, steps),
            *(interleave, _TENSOR_MAP_SWIZZLE[span], promotion, fill),
        )
        return ctypes.string_at(aligned, _TENSOR_MAP_BYTES)

    def _upload(self, buffer: c_uint64, data: bytes) -> None:
        if len(data) > _BUFFER_BYTES:
            raise ProbeError(f"An experiment of {len(data)} bytes does not fit its buffer.")
        if data:
            self._call("cuMemcpyHtoD_v2", buffer, data, c_size_t(len(data)))

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self._driver, function)(*arguments):
            raise ProbeError(f"{function} failed with CUresult {status}.")
