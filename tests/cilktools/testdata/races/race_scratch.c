/* Stages a header and a payload in one scratch buffer, and checksums both.
   Stands for memset and memcpy on a shared buffer, with padding that runs one byte too far. */
#include <cilk/cilk.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { HEADER = 32, PAYLOAD = 96 };

static unsigned char scratch[HEADER + PAYLOAD];

static void stage_header(const char *name) {
  size_t len = strlen(name);
  memcpy(scratch, name, len);
  memset(scratch + len, 0, HEADER - len + 1); // race
}

static void stage_payload(const unsigned char *src, size_t len) {
  memcpy(scratch + HEADER, src, len); // race
}

int main(void) {
  unsigned char samples[PAYLOAD];
  for (int i = 0; i < PAYLOAD; i++)
    samples[i] = i * 29;

  cilk_spawn stage_header("pressure");
  stage_payload(samples, sizeof samples);
  cilk_sync;

  uint64_t h = 14695981039346656037ULL;
  for (size_t i = 0; i < sizeof scratch; i++)
    h = (h ^ scratch[i]) * 1099511628211ULL;
  printf("hash %016llx\n", (unsigned long long)h);
  return 0;
}
// report: byte 32 of the global variable 'scratch'
