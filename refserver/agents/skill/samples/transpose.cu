// Three transposes to profile: uncoalesced, with bank conflicts, and with neither.
// nvcc -arch=native -lineinfo transpose.cu -o transpose -lcuda
#include <nvtx3/nvToolsExt.h>

#include <vector>

#include "check.h"

constexpr int N = 2048, TILE = 32;

__global__ void transpose_direct(float* out, const float* in) {
  const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  out[x * N + y] = in[y * N + x];  // each lane stores to a different row
}

template <int PADDING>
__global__ void transpose_tiled(float* out, const float* in) {
  __shared__ float tile[TILE][TILE + PADDING];
  const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * N + left + threadIdx.x];
  __syncthreads();
  // Without padding, a column of the tile lies in one bank.
  out[(left + threadIdx.y) * N + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

int main() {
  std::vector<float> in(N * N), out(N * N);
  for (int i = 0; i < N * N; ++i) in[i] = i;
  float* device_in = to_device(in.data(), in.size());
  float* device_out = to_device(out.data(), out.size());

  size_t mismatches = 0;
  for (auto kernel : {transpose_direct, transpose_tiled<0>, transpose_tiled<1>}) {
    CHECK(cudaMemset(device_out, 0, N * N * sizeof(float)));
    nvtxRangePushA("step");
    kernel<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(device_out, device_in);
    nvtxRangePop();
    finish_kernel();
    CHECK(cudaMemcpy(out.data(), device_out, N * N * sizeof(float), cudaMemcpyDeviceToHost));
    for (int i = 0; i < N * N; ++i) mismatches += out[i] != in[i % N * N + i / N];
  }
  CHECK(cudaFree(device_in));
  CHECK(cudaFree(device_out));
  return report(mismatches);
}
