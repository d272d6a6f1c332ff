// A device buffer that grows in place: its address stays the same and nothing is copied.
// nvcc -arch=native growable_buffer.cu -o growable_buffer -lcuda
#include <vector>

#include "virtual_memory.h"

class GrowableBuffer {
 public:
  GrowableBuffer(CUdevice device, size_t max_bytes)
      : prop(device_memory(device)), reserved(round_up(max_bytes, prop)) {
    CHECK(cuMemAddressReserve(&base, reserved, 0, 0, 0));
  }
  GrowableBuffer(const GrowableBuffer&) = delete;
  GrowableBuffer& operator=(const GrowableBuffer&) = delete;

  ~GrowableBuffer() {
    CHECK(cuCtxSynchronize());  // no kernel may still be using the range
    CUdeviceptr address = base;
    for (size_t size : pieces) {
      CHECK(cuMemUnmap(address, size));
      address += size;
    }
    CHECK(cuMemAddressFree(base, reserved));
  }

  // Returns false, and changes nothing, past the reservation or when device memory runs out.
  bool grow_to(size_t bytes) {
    if (bytes <= mapped) return true;
    if (bytes > reserved) return false;
    const size_t size = round_up(bytes - mapped, prop);
    CUmemGenericAllocationHandle handle;
    const CUresult created = cuMemCreate(&handle, size, &prop, 0);
    if (created == CUDA_ERROR_OUT_OF_MEMORY) return false;
    CHECK(created);
    map_read_write(base + mapped, size, handle, prop.location);
    pieces.push_back(size);
    mapped += size;
    return true;
  }

  unsigned* data() const { return reinterpret_cast<unsigned*>(base); }

 private:
  const CUmemAllocationProp prop;
  const size_t reserved;
  CUdeviceptr base = 0;
  size_t mapped = 0;
  std::vector<size_t> pieces;
};

__global__ void fill(unsigned* values, size_t begin, size_t end) {
  const size_t i = begin + size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < end) values[i] = 7 * i + 1;
}

int main() {
  constexpr size_t MAX_BYTES = size_t{1} << 30;
  GrowableBuffer buffer(open_device(), MAX_BYTES);
  unsigned* const values = buffer.data();  // taken once, valid after every growth

  size_t count = 0;
  for (size_t wanted : {1000, 2000, 700000, 5000000}) {
    if (!buffer.grow_to(wanted * sizeof(unsigned))) {
      fprintf(stderr, "No room for %zu values.\n", wanted);
      return 2;
    }
    fill<<<(wanted - count + 255) / 256, 256>>>(values, count, wanted);  // only the new part
    finish_kernel();
    count = wanted;
  }

  std::vector<unsigned> result(count);
  CHECK(cudaMemcpy(result.data(), values, count * sizeof(unsigned), cudaMemcpyDeviceToHost));
  size_t mismatches = buffer.grow_to(2 * MAX_BYTES);  // must be refused
  for (size_t i = 0; i < count; ++i) mismatches += result[i] != 7 * i + 1;
  return report(mismatches);
}
