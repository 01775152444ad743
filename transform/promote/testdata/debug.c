// PASSES: promote
// FLAGS: -g
typedef struct { int count; double *data; } list;

// CHECK-LABEL: @total(
// CHECK-NOT: {{dbg.declare}}
double total(const list *p) {
  const list l = *p;
  // CHECK: {{dbg.value.*}}i32 %{{.*}}DIExpression(DW_OP_LLVM_fragment, 0, 32)
  // CHECK: {{dbg.value.*}}ptr %{{.*}}DIExpression(DW_OP_LLVM_fragment, 64, 64)
  struct { double only; } s = {0};
  // CHECK: for.cond:
  // CHECK: {{dbg.value.*}}double %s.0{{.*}}DIExpression()
  for (int i = 0; i < l.count; i++)
    s.only += l.data[i];
  return s.only;
}

int main(void) {
  double data[] = {1, 2};
  return total(&(list){2, data}) != 3;
}
