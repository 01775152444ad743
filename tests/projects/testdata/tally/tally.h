#ifdef __cplusplus
extern "C" {
#endif

void squares(long *out, int n);
long tally(const long *values, int n);

#ifdef __cplusplus
}
#endif
