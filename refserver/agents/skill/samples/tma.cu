// Loads swizzled tiles with TMA, changes them in shared memory and stores them with TMA.
// nvcc -arch=sm_90 -lineinfo tma.cu -o tma -lcuda
#include <vector>

#include "hopper.cuh"

// Neither size is a multiple of the tile, so the last boxes hang over the edges.
constexpr int ROWS = 100, COLS = 72, PITCH = 80, TILE = 32;

__global__ void add_column(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(1024) float tile[TILE][TILE];
  __shared__ uint64_t loaded;
  const int x = blockIdx.x * TILE, y = blockIdx.y * TILE;

  if (threadIdx.x == 0) {
    barrier_init(&loaded, 1);
    fence_proxy_async();
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    barrier_arrive_expect(&loaded, sizeof(tile));
    tma_load(tile, &map, x, y, &loaded);
  }
  barrier_wait(&loaded, 0);

  for (int i = threadIdx.x; i < TILE * TILE; i += blockDim.x) {
    const int row = i / TILE, col = i % TILE;
    const int chunk = (col / 4) ^ (row % 8);  // the 128-byte swizzle moves 16-byte chunks
    tile[row][chunk * 4 + col % 4] += x + col;
  }

  fence_proxy_async();  // in every thread that wrote
  __syncthreads();
  if (threadIdx.x == 0) {
    tma_store(&map, x, y, tile);
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
}

int main() {
  std::vector<float> before(ROWS * PITCH), after(ROWS * PITCH);
  for (size_t i = 0; i < before.size(); ++i) before[i] = 100.0f * i;
  float* matrix = to_device(before.data(), before.size());

  const CUtensorMap map = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, matrix, ROWS, COLS,
                                       PITCH * sizeof(float), TILE, TILE);
  add_column<<<dim3((COLS + TILE - 1) / TILE, (ROWS + TILE - 1) / TILE), 128>>>(map);
  finish_kernel();
  CHECK(cudaMemcpy(after.data(), matrix, after.size() * sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(matrix));

  size_t mismatches = 0;
  for (size_t i = 0; i < after.size(); ++i) {
    const int col = i % PITCH;
    mismatches += after[i] != before[i] + (col < COLS ? col : 0);  // padding stays untouched
  }
  return report(mismatches);
}
