// Two processes map the same device memory: the parent fills it, the child doubles it. Linux only.
// nvcc -arch=native share_between_processes.cu -o share_between_processes -lcuda
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <vector>

#include "virtual_memory.h"

constexpr int COUNT = 1 << 18;
constexpr auto HANDLE_TYPE = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

void expect(bool ok, const char* step) {
  if (ok) return;
  fprintf(stderr, "Could not %s.\n", step);
  exit(2);
}

// The allocation's size as data, and its descriptor as an SCM_RIGHTS attachment.
struct Message {
  size_t size = 0;
  iovec data = {&size, sizeof(size)};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr header = {};
  Message() {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control;
    header.msg_controllen = sizeof(control);
  }
};

void send_memory(int channel, int fd, size_t size) {
  Message message;
  message.size = size;
  cmsghdr* attachment = CMSG_FIRSTHDR(&message.header);
  attachment->cmsg_level = SOL_SOCKET;
  attachment->cmsg_type = SCM_RIGHTS;
  attachment->cmsg_len = CMSG_LEN(sizeof(fd));
  memcpy(CMSG_DATA(attachment), &fd, sizeof(fd));
  expect(sendmsg(channel, &message.header, 0) == sizeof(size), "send the descriptor");
}

int receive_memory(int channel, size_t* size) {
  Message message;
  expect(recvmsg(channel, &message.header, 0) == sizeof(*size), "receive the message");
  const cmsghdr* attachment = CMSG_FIRSTHDR(&message.header);
  expect(attachment && attachment->cmsg_type == SCM_RIGHTS, "receive the descriptor");
  int fd;
  memcpy(&fd, CMSG_DATA(attachment), sizeof(fd));
  *size = message.size;
  return fd;
}

__global__ void double_each(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int importer(int channel) {
  const CUmemAllocationProp prop = device_memory(open_device());
  size_t size;
  const int fd = receive_memory(channel, &size);
  CUmemGenericAllocationHandle handle;
  CHECK(cuMemImportFromShareableHandle(&handle, (void*)(uintptr_t)fd, HANDLE_TYPE));
  close(fd);
  CUdeviceptr address;
  CHECK(cuMemAddressReserve(&address, size, 0, 0, 0));
  map_read_write(address, size, handle, prop.location);

  double_each<<<COUNT / 256, 256>>>(reinterpret_cast<int*>(address));
  finish_kernel();
  CHECK(cuMemUnmap(address, size));
  CHECK(cuMemAddressFree(address, size));
  return 0;
}

int exporter(int channel, pid_t child) {
  const CUdevice device = open_device();
  require(device, CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, "sharing");
  CUmemAllocationProp prop = device_memory(device);
  prop.requestedHandleTypes = HANDLE_TYPE;
  const size_t size = round_up(COUNT * sizeof(int), prop);
  CUmemGenericAllocationHandle handle;
  CHECK(cuMemCreate(&handle, size, &prop, 0));
  int fd;
  CHECK(cuMemExportToShareableHandle(&fd, handle, HANDLE_TYPE, 0));
  CUdeviceptr address;
  CHECK(cuMemAddressReserve(&address, size, 0, 0, 0));
  map_read_write(address, size, handle, prop.location);

  std::vector<int> values(COUNT);
  for (int i = 0; i < COUNT; ++i) values[i] = i;
  CHECK(cuMemcpyHtoD(address, values.data(), COUNT * sizeof(int)));
  CHECK(cuCtxSynchronize());  // nothing else orders this copy before the child's kernel
  send_memory(channel, fd, size);
  close(fd);

  int status;
  expect(waitpid(child, &status, 0) == child && status == 0, "finish the child's work");
  CHECK(cuMemcpyDtoH(values.data(), address, COUNT * sizeof(int)));
  CHECK(cuMemUnmap(address, size));
  CHECK(cuMemAddressFree(address, size));

  size_t mismatches = 0;
  for (int i = 0; i < COUNT; ++i) mismatches += values[i] != 2 * i;
  return report(mismatches);
}

int main() {
  int ends[2];
  expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "create a socket pair");
  const pid_t child = fork();  // before any CUDA call: an initialized driver does not survive it
  expect(child >= 0, "fork");
  close(ends[child == 0 ? 0 : 1]);
  return child == 0 ? importer(ends[1]) : exporter(ends[0], child);
}
