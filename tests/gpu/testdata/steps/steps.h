#define INSIDE(i, j) for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
#define FLAT(a) (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1]) / 4

typedef struct {
  double *now, *next;
  int side;
} Grid;

typedef struct {
  double *heat, *flow;
  int *link, nodes;
} Mesh;

void advance(Grid *g);
int is_late(void);
double total(const double *a, int n);
void smooth(const double *restrict a, double *restrict b, int n);
void copy_back(double *a, const double *b, int n);
void blend(double *w, const double *x, const double *y, int n);
void sweep(double ***box, int n);
void gather(Mesh *m);
void load(const double *a, int count);
void decay(void);
void save(double *a);
