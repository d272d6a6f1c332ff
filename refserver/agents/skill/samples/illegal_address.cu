// A minimal reproduction to practise on. With no argument it is correct. With "far" it reads far
// outside its buffer and faults. With "near" it reads one element past the end, without a fault.
// nvcc -arch=native -lineinfo illegal_address.cu -o illegal_address -lcuda
#include <climits>
#include <cstring>
#include <vector>

#include "check.h"

__global__ void gather(int* out, const int* in, const int* index, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[index[i]];
}

int main(int argc, char** argv) {
  constexpr int COUNT = 1000;
  std::vector<int> in(COUNT), index(COUNT), out(COUNT);
  for (int i = 0; i < COUNT; ++i) {
    in[i] = 3 * i + 1;
    index[i] = COUNT - 1 - i;
  }
  if (argc > 1) index.back() = strcmp(argv[1], "near") == 0 ? COUNT : INT_MIN;

  int* device_in = to_device(in.data(), COUNT);
  int* device_index = to_device(index.data(), COUNT);
  int* device_out = to_device(out.data(), COUNT);
  gather<<<4, 256>>>(device_out, device_in, device_index, COUNT);
  finish_kernel();
  CHECK(cudaMemcpy(out.data(), device_out, COUNT * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device_in));
  CHECK(cudaFree(device_index));
  CHECK(cudaFree(device_out));

  size_t mismatches = 0;
  for (int i = 0; i < COUNT; ++i) mismatches += out[i] != in[COUNT - 1 - i];
  return report(mismatches);
}
