/* HPVM's interface for dataflow graphs. weft compiles these calls away; see docs/hpvm.md. */
#ifndef __WEFT_HPVM_H
#define __WEFT_HPVM_H

#include <stddef.h>

/* Programs write __hpvm__hint(DEVICE), and are built with -DDEVICE=CPU_TARGET or GPU_TARGET. */
#ifndef DEVICE
#define DEVICE GPU_TARGET
#endif

#define __WEFT_HPVM __attribute__((__nothrow__))

#ifdef __cplusplus
namespace hpvm {
#endif
enum Target { CPU_TARGET = 1, GPU_TARGET, CUDNN_TARGET, TENSOR_TARGET, CPU_OR_GPU_TARGET };
#ifdef __cplusplus
}
extern "C" {
#endif

/* For the host. A launch takes the root's function and a packed struct of its inputs and outputs. */
__WEFT_HPVM void __hpvm__init(void);
__WEFT_HPVM void __hpvm__cleanup(void);
__WEFT_HPVM void *__hpvm__launch(unsigned __streaming, ...);
__WEFT_HPVM void __hpvm__push(void *__graph, void *__arguments);
__WEFT_HPVM void *__hpvm__pop(void *__graph);
__WEFT_HPVM void __hpvm__wait(void *__graph);
__WEFT_HPVM void llvm_hpvm_track_mem(void *__memory, size_t __bytes);
__WEFT_HPVM void llvm_hpvm_request_mem(void *__memory, size_t __bytes);
__WEFT_HPVM void llvm_hpvm_untrack_mem(void *__memory);

/* For any node. The attributes are the pointers that it reads, a count, and those that it writes. */
#ifdef __cplusplus
__WEFT_HPVM void __hpvm__hint(hpvm::Target __target);
#else
__WEFT_HPVM void __hpvm__hint(enum Target __target);
#endif
__WEFT_HPVM void __hpvm__attributes(unsigned __count, ...);

/* For internal nodes. A new node takes its function, and an extent for each dimension. */
__WEFT_HPVM void *__hpvm__createNodeND(unsigned __dimensions, ...);
__WEFT_HPVM void *__hpvm__edge(void *__source, void *__destination, unsigned __all_to_all, unsigned __source_port,
                               unsigned __destination_port, unsigned __streaming);
__WEFT_HPVM void __hpvm__bindIn(void *__child, unsigned __parent_port, unsigned __child_port, unsigned __streaming);
__WEFT_HPVM void __hpvm__bindOut(void *__child, unsigned __child_port, unsigned __parent_port, unsigned __streaming);

/* For leaves. */
__WEFT_HPVM void __hpvm__return(unsigned __count, ...);
__WEFT_HPVM void *__hpvm__getNode(void);
__WEFT_HPVM void *__hpvm__getParentNode(void *__node);
__WEFT_HPVM long __hpvm__getNodeInstanceID_x(void *__node);
__WEFT_HPVM long __hpvm__getNodeInstanceID_y(void *__node);
__WEFT_HPVM long __hpvm__getNodeInstanceID_z(void *__node);
__WEFT_HPVM long __hpvm__getNumNodeInstances_x(void *__node);
__WEFT_HPVM long __hpvm__getNumNodeInstances_y(void *__node);
__WEFT_HPVM long __hpvm__getNumNodeInstances_z(void *__node);
__WEFT_HPVM void __hpvm__barrier(void);
__WEFT_HPVM void *__hpvm__malloc(long __bytes);

/* Each returns the old value. */
__WEFT_HPVM int __hpvm__atomic_add(int *__cell, int __value);
__WEFT_HPVM int __hpvm__atomic_sub(int *__cell, int __value);
__WEFT_HPVM int __hpvm__atomic_xchg(int *__cell, int __value);
__WEFT_HPVM int __hpvm__atomic_min(int *__cell, int __value);
__WEFT_HPVM int __hpvm__atomic_max(int *__cell, int __value);
__WEFT_HPVM int __hpvm__atomic_and(int *__cell, int __value);
__WEFT_HPVM int __hpvm__atomic_or(int *__cell, int __value);
__WEFT_HPVM int __hpvm__atomic_xor(int *__cell, int __value);
__WEFT_HPVM int __hpvm__atomic_inc(int *__cell);
__WEFT_HPVM int __hpvm__atomic_dec(int *__cell);

/* Tensors are not supported. These are declared so that a use gets an error that says so. */
void *__hpvm__tensor_add(void *, ...);
void *__hpvm__tensor_batchnorm(void *, ...);
void *__hpvm__tensor_convolution(void *, ...);
void *__hpvm__tensor_group_convolution(void *, ...);
void *__hpvm__tensor_mul(void *, ...);
void *__hpvm__tensor_pool_max(void *, ...);
void *__hpvm__tensor_pool_mean(void *, ...);
void *__hpvm__tensor_relu(void *, ...);
void *__hpvm__tensor_softmax(void *, ...);
void *__hpvm__tensor_tanh(void *, ...);

#ifdef __cplusplus
}
#endif

#undef __WEFT_HPVM

#endif
