static inline void fill(double *a, int n) {
    for (int i = 1; i < n; i++) a[i] = a[i - 1] + 1; // serial: 'a[i]' written on line 2 is read as 'a[i - 1]'
}
