/* STAND-IN for what nvcc embeds: a fat binary holding one PTX kernel, KERNEL, for sm_SM. */
#include <stdint.h>

#define QUOTE(text) #text
#define STRING(macro) QUOTE(macro)

#define PTX                                                   \
  "// STAND-IN: written for the linkscope example\n"          \
  ".version 7.8\n"                                            \
  ".target sm_" STRING(SM) "\n"                               \
  ".address_size 64\n"                                        \
  ".visible .entry " STRING(KERNEL) "(.param .u64 cell)\n"    \
  "{\n"                                                       \
  "  .reg .b64 %rd<2>;\n"                                     \
  "  ld.param.u64 %rd1, [cell];\n"                            \
  "  st.u32 [%rd1], 0;\n"                                     \
  "  ret;\n"                                                  \
  "}\n"

struct entry {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t payload_size;
  uint32_t compressed_size, options_offset;
  uint16_t isa_minor, isa_major;
  uint32_t sm, name_offset, name_length;
  uint64_t flags, reserved, uncompressed_size;
};

enum { KIND_PTX = 1, FLAG_64_BIT = 0x1, FLAG_LINUX = 0x10, PAYLOAD_SIZE = (sizeof PTX + 7) / 8 * 8 };

static const struct {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t entries_size;
  struct entry entry;
  char payload[PAYLOAD_SIZE];
} container __attribute__((section(".nv_fatbin"), aligned(8))) = {
    .magic = 0xba55ed50,
    .version = 1,
    .header_size = 16,
    .entries_size = sizeof(struct entry) + PAYLOAD_SIZE,
    .entry = {.kind = KIND_PTX,
              .version = 0x0101,
              .header_size = sizeof(struct entry),
              .payload_size = PAYLOAD_SIZE,
              .isa_minor = 8,
              .isa_major = 7,
              .sm = SM,
              .flags = FLAG_64_BIT | FLAG_LINUX},
    .payload = PTX,
};

static struct {
  uint32_t magic, version;
  const void *container, *unused;
} wrapper __attribute__((section(".nvFatBinSegment"), aligned(8), used)) = {0x466243b1, 1, &container};
