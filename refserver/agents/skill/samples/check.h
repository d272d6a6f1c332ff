// Error checks shared by the samples. A failed call exits with 2, a wrong result with 1.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <cuda_runtime.h>

#define CHECK(call) check((call), #call, __FILE__, __LINE__)

inline void fail(const char* cause, const char* call, const char* file, int line) {
  fprintf(stderr, "%s:%d: %s from %s\n", file, line, cause, call);
  exit(2);
}

inline void check(cudaError_t status, const char* call, const char* file, int line) {
  if (status != cudaSuccess) fail(cudaGetErrorName(status), call, file, line);
}

inline void check(CUresult status, const char* call, const char* file, int line) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  cuGetErrorName(status, &name);
  fail(name ? name : "unknown error", call, file, line);
}

inline void finish_kernel() {
  CHECK(cudaGetLastError());       // the launch was refused
  CHECK(cudaDeviceSynchronize());  // the kernel faulted
}

template <class T>
T* to_device(const T* host, size_t count) {
  T* device;
  CHECK(cudaMalloc(&device, count * sizeof(T)));
  CHECK(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

inline int report(size_t mismatches) {
  printf("%s: %zu mismatches\n", mismatches ? "FAIL" : "PASS", mismatches);
  return mismatches != 0;
}
