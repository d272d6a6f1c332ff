// One producer thread feeds four consumer warps through a ring of shared-memory stages.
// nvcc -arch=sm_90 -lineinfo mbarrier_pipeline.cu -o mbarrier_pipeline -lcuda
#include <vector>

#include "hopper.cuh"

constexpr int STAGES = 3, CONSUMERS = 128, CHUNKS = 100, BLOCKS = 8;

// Depends on the order, so a skipped, repeated or overwritten chunk changes the result.
__host__ __device__ inline uint32_t mix(uint32_t hash, uint32_t value) { return hash * 31 + value; }

__device__ inline void bulk_load(void* to, const void* from, uint32_t bytes, uint64_t* barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
               " [%0], [%1], %2, [%3];"
               :: "r"(shared_address(to)), "l"(__cvta_generic_to_global(from)), "r"(bytes),
                  "r"(shared_address(barrier)) : "memory");
}

__global__ void hash_chunks(const uint32_t* input, uint32_t* output) {
  __shared__ alignas(128) uint32_t ring[STAGES][CONSUMERS];
  __shared__ uint64_t full[STAGES], empty[STAGES];
  input += blockIdx.x * CHUNKS * CONSUMERS;

  if (threadIdx.x == 0) {
    for (int stage = 0; stage < STAGES; ++stage) {
      barrier_init(&full[stage], 1);
      barrier_init(&empty[stage], CONSUMERS);
    }
    fence_proxy_async();
  }
  __syncthreads();

  if (threadIdx.x == CONSUMERS) {  // the producer
    for (int i = 0; i < CHUNKS; ++i) {
      const int stage = i % STAGES, lap = i / STAGES;
      if (lap > 0) barrier_wait(&empty[stage], (lap - 1) & 1);
      barrier_arrive_expect(&full[stage], sizeof(ring[stage]));
      bulk_load(ring[stage], input + i * CONSUMERS, sizeof(ring[stage]), &full[stage]);
    }
  } else if (threadIdx.x < CONSUMERS) {
    uint32_t hash = 0;
    for (int i = 0; i < CHUNKS; ++i) {
      const int stage = i % STAGES, lap = i / STAGES;
      barrier_wait(&full[stage], lap & 1);
      hash = mix(hash, ring[stage][threadIdx.x]);
      barrier_arrive(&empty[stage]);
    }
    output[blockIdx.x * CONSUMERS + threadIdx.x] = hash;
  }
}

int main() {
  std::vector<uint32_t> input(BLOCKS * CHUNKS * CONSUMERS), output(BLOCKS * CONSUMERS);
  for (uint32_t& value : input) value = rand();
  uint32_t* device_input = to_device(input.data(), input.size());
  uint32_t* device_output = to_device(output.data(), output.size());

  hash_chunks<<<BLOCKS, CONSUMERS + 32>>>(device_input, device_output);
  finish_kernel();
  CHECK(cudaMemcpy(output.data(), device_output, output.size() * sizeof(uint32_t),
                   cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device_input));
  CHECK(cudaFree(device_output));

  size_t mismatches = 0;
  for (int block = 0; block < BLOCKS; ++block) {
    for (int thread = 0; thread < CONSUMERS; ++thread) {
      uint32_t hash = 0;
      for (int i = 0; i < CHUNKS; ++i)
        hash = mix(hash, input[(block * CHUNKS + i) * CONSUMERS + thread]);
      mismatches += output[block * CONSUMERS + thread] != hash;
    }
  }
  return report(mismatches);
}
