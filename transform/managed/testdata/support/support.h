#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
__attribute__((nothrow)) void kernel_begin(void), task_begin(void), kernel_end(void);
__attribute__((pure)) int live_blocks(void); // of managed memory
int opaque(int);          // its argument
void libc_free(void *);   // as a library would
void *libc_pointer(void); // to 64 zeros
#ifdef __cplusplus
}
#endif

#define KERNEL(...) kernel_begin(); __VA_ARGS__; kernel_end()
#define TASK(...) task_begin(); __VA_ARGS__; kernel_end()
