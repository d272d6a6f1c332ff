// D = A * transpose(B) with wgmma, fed by TMA with the 128-byte swizzle. Hopper only.
// A is M x K and B is N x K, both row-major, which makes both K-major.
// nvcc -gencode arch=compute_90a,code=sm_90a -lineinfo wgmma.cu -o wgmma -lcuda
#include <cuda_fp16.h>

#include <vector>

#include "hopper.cuh"

constexpr int M = 128, N = 96, K = 256;
constexpr int TILE_M = 64, TILE_N = 32, TILE_K = 64;  // 64 halves fill one swizzled row

// For a K-major tile with 128-byte rows that starts on a 1024-byte boundary.
__device__ inline uint64_t descriptor(const half* start) {
  return (shared_address(start) & 0x3FFFF) >> 4
         | uint64_t{1} << 16          // leading offset: unused in this layout
         | uint64_t{1024 >> 4} << 32  // stride offset: from 8 rows to the next 8
         | uint64_t{1} << 62;         // 128-byte swizzle
}

// d += a * b. After the descriptors: keep d, the signs of a and b, and neither is transposed.
__device__ inline void wgmma_m64n32k16(float (&d)[16], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16"
               " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15},"
               " %16, %17, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]),
                 "+f"(d[6]), "+f"(d[7]), "+f"(d[8]), "+f"(d[9]), "+f"(d[10]), "+f"(d[11]),
                 "+f"(d[12]), "+f"(d[13]), "+f"(d[14]), "+f"(d[15])
               : "l"(a), "l"(b) : "memory");
}

// Emits nothing. It stops the compiler from moving uses of d across the fence or the wait.
__device__ inline void pin(float (&d)[16]) {
#pragma unroll
  for (float& value : d) asm volatile("" : "+f"(value) :: "memory");
}

__global__ void __launch_bounds__(128) gemm(const __grid_constant__ CUtensorMap map_a,
                                            const __grid_constant__ CUtensorMap map_b, float* out) {
  __shared__ alignas(1024) half a[TILE_M * TILE_K];
  __shared__ alignas(1024) half b[TILE_N * TILE_K];
  __shared__ uint64_t loaded;
  const int top = blockIdx.y * TILE_M, left = blockIdx.x * TILE_N;

  if (threadIdx.x == 0) {
    barrier_init(&loaded, 1);
    fence_proxy_async();
  }
  __syncthreads();

  float d[16] = {};
  for (int step = 0; step < K / TILE_K; ++step) {
    if (threadIdx.x == 0) {
      barrier_arrive_expect(&loaded, sizeof(a) + sizeof(b));
      tma_load(a, &map_a, step * TILE_K, top, &loaded);
      tma_load(b, &map_b, step * TILE_K, left, &loaded);
    }
    barrier_wait(&loaded, step & 1);
    __syncwarp();  // lanes may leave the wait loop apart

    pin(d);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < TILE_K; k += 16) wgmma_m64n32k16(d, descriptor(a + k), descriptor(b + k));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(d);
    __syncthreads();  // all four warps are done with the tiles
  }

  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const int row = 16 * warp + lane / 4 + 8 * (i / 2 % 2);
    const int col = 8 * (i / 4) + 2 * (lane % 4) + i % 2;
    out[(top + row) * N + left + col] = d[i];
  }
}

int main() {
  // Small integers keep every sum exact, so the comparison needs no tolerance.
  std::vector<half> a(M * K), b(N * K);
  for (half& value : a) value = __float2half(rand() % 9 - 4);
  for (half& value : b) value = __float2half(rand() % 9 - 4);
  std::vector<float> d(M * N);
  half* device_a = to_device(a.data(), a.size());
  half* device_b = to_device(b.data(), b.size());
  float* device_d = to_device(d.data(), d.size());

  const auto type = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  gemm<<<dim3(N / TILE_N, M / TILE_M), 128>>>(
      swizzled_map(type, device_a, M, K, K * sizeof(half), TILE_M, TILE_K),
      swizzled_map(type, device_b, N, K, K * sizeof(half), TILE_N, TILE_K), device_d);
  finish_kernel();
  CHECK(cudaMemcpy(d.data(), device_d, d.size() * sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device_a));
  CHECK(cudaFree(device_b));
  CHECK(cudaFree(device_d));

  size_t mismatches = 0;
  for (int row = 0; row < M; ++row) {
    for (int col = 0; col < N; ++col) {
      float sum = 0;
      for (int k = 0; k < K; ++k)
        sum += __half2float(a[row * K + k]) * __half2float(b[col * K + k]);
      mismatches += d[row * N + col] != sum;
    }
  }
  return report(mismatches);
}
