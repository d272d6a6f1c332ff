// Steps that both virtual memory samples take.
#pragma once
#include "check.h"

// Makes the primary context current: the runtime's <<<>>> launches use the same one.
inline CUdevice open_device() {
  CUdevice device;
  CUcontext context;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));
  return device;
}

inline void require(CUdevice device, CUdevice_attribute attribute, const char* feature) {
  int supported;
  CHECK(cuDeviceGetAttribute(&supported, attribute, device));
  if (supported) return;
  fprintf(stderr, "This device does not support %s.\n", feature);
  exit(2);
}

inline CUmemAllocationProp device_memory(CUdevice device) {
  require(device, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, "virtual memory");
  CUmemAllocationProp prop = {};
  prop.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  prop.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  prop.location.id = device;
  return prop;
}

inline size_t round_up(size_t bytes, const CUmemAllocationProp& prop) {
  size_t granularity;
  CHECK(cuMemGetAllocationGranularity(&granularity, &prop, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  return (bytes + granularity - 1) / granularity * granularity;
}

inline void map_read_write(CUdeviceptr address, size_t size, CUmemGenericAllocationHandle handle,
                           CUmemLocation location) {
  CHECK(cuMemMap(address, size, 0, handle, 0));
  const CUmemAccessDesc access = {location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CHECK(cuMemSetAccess(address, size, &access, 1));
  CHECK(cuMemRelease(handle));  // the mapping keeps the memory alive
}
