// mbarrier and TMA building blocks for sm_90 and later.
#pragma once
#include <cstdint>

#include "check.h"

__device__ inline uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Orders this thread's ordinary shared-memory accesses with those of TMA and wgmma.
__device__ inline void fence_proxy_async() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void barrier_init(uint64_t* barrier, uint32_t arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
               :: "r"(shared_address(barrier)), "r"(arrivals) : "memory");
}

__device__ inline void barrier_arrive(uint64_t* barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];"
               :: "r"(shared_address(barrier)) : "memory");
}

__device__ inline void barrier_arrive_expect(uint64_t* barrier, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :: "r"(shared_address(barrier)), "r"(bytes) : "memory");
}

// Returns once the phase with this parity has completed. The first phase has parity 0.
__device__ inline void barrier_wait(uint64_t* barrier, uint32_t parity) {
  uint32_t done;
  do {
    asm volatile("{ .reg .pred p;\n"
                 "  mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\n"
                 "  selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(shared_address(barrier)), "r"(parity) : "memory");
  } while (!done);
}

// x counts elements along the contiguous dimension, y counts rows.
__device__ inline void tma_load(void* tile, const CUtensorMap* map, int x, int y,
                                uint64_t* barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
               " [%0], [%1, {%2, %3}], [%4];"
               :: "r"(shared_address(tile)), "l"(map), "r"(x), "r"(y),
                  "r"(shared_address(barrier)) : "memory");
}

__device__ inline void tma_store(const CUtensorMap* map, int x, int y, const void* tile) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
               :: "l"(map), "r"(x), "r"(y), "r"(shared_address(tile)) : "memory");
}

// A row-major matrix, moved in boxes whose rows are 128 bytes and swizzled in shared memory.
inline CUtensorMap swizzled_map(CUtensorMapDataType type, void* base, uint64_t rows, uint64_t cols,
                                uint64_t row_bytes, uint32_t box_rows, uint32_t box_cols) {
  CUtensorMap map;
  cuuint64_t size[] = {cols, rows};   // the contiguous dimension comes first
  cuuint64_t stride[] = {row_bytes};  // one entry fewer than the rank
  cuuint32_t box[] = {box_cols, box_rows}, step[] = {1, 1};
  CHECK(cuTensorMapEncodeTiled(&map, type, 2, base, size, stride, box, step,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}
