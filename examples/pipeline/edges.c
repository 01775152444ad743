// Finds the edges in the frames of a video, as a stream of three stages:
//
//   smooth   blurs the frame, tile by tile, in memory that the instances of a tile share
//   outline  takes the gradient and marks where it is steep; weft fuses those two leaves
//   count    sums the marks
//
//   weft run examples/pipeline/edges.c
//   weft graph dataflow examples/pipeline/edges.c -o edges.svg

#include <hpvm.h>
#include <stdio.h>
#include <stdlib.h>

#pragma clang diagnostic ignored "-Wunused-parameter" // each pointer comes with its size

enum { WIDTH = 64, HEIGHT = 32, TILE = 16, FRAMES = 8, STEEP = 70 };

typedef unsigned char pixel;

static long clamp(long i, long size) { return i < 0 ? 0 : i >= size ? size - 1 : i; }

static int at(const pixel *image, long x, long y) { return image[clamp(y, HEIGHT) * WIDTH + clamp(x, WIDTH)]; }

static long own_x(void) { return __hpvm__getNodeInstanceID_x(__hpvm__getNode()); }
static long own_y(void) { return __hpvm__getNodeInstanceID_y(__hpvm__getNode()); }

// Binds a pointer and its size.
static void bind_buffer(void *child, unsigned from, unsigned to, unsigned streaming) {
  __hpvm__bindIn(child, from, to, streaming);
  __hpvm__bindIn(child, from + 1, to + 1, streaming);
}

// Passes a pointer and its size on, once all instances of the source have run.
static void pass_buffer(void *source, void *destination, unsigned to, unsigned streaming) {
  __hpvm__edge(source, destination, 1, 0, to, streaming);
  __hpvm__edge(source, destination, 1, 1, to + 1, streaming);
}

static void return_buffer(void *child, unsigned streaming) {
  __hpvm__bindOut(child, 0, 0, streaming);
  __hpvm__bindOut(child, 1, 1, streaming);
}

static void allocate(void) {
  __hpvm__hint(DEVICE);
  size_t bytes = (TILE + 2) * TILE * sizeof(int);
  __hpvm__return(2, __hpvm__malloc((long)bytes), bytes);
}

// Blurs along the rows, with one more above and below the tile, and then along the columns.
static void blur(pixel *frame, size_t frame_bytes, pixel *soft, size_t soft_bytes, int *rows, size_t rows_bytes) {
  __hpvm__hint(DEVICE);
  __hpvm__attributes(2, frame, rows, 2, soft, rows);
  void *tile = __hpvm__getParentNode(__hpvm__getNode());
  long x = __hpvm__getNodeInstanceID_x(tile) * TILE + own_x(), top = __hpvm__getNodeInstanceID_y(tile) * TILE;
  for (long row = own_y(); row < TILE + 2; row += TILE) {
    long y = top + row - 1;
    rows[row * TILE + own_x()] = at(frame, x - 1, y) + 2 * at(frame, x, y) + at(frame, x + 1, y);
  }
  __hpvm__barrier();
  const int *above = &rows[own_y() * TILE + own_x()];
  soft[(top + own_y()) * WIDTH + x] = (pixel)((above[0] + 2 * above[TILE] + above[2 * TILE]) / 16);
  __hpvm__return(2, soft, soft_bytes);
}

static void smooth(pixel *frame, size_t frame_bytes, pixel *soft, size_t soft_bytes) {
  void *memory = __hpvm__createNodeND(0, allocate), *pixels = __hpvm__createNodeND(2, blur, (size_t)TILE, (size_t)TILE);
  bind_buffer(pixels, 0, 0, 0);
  bind_buffer(pixels, 2, 2, 0);
  pass_buffer(memory, pixels, 4, 0);
  return_buffer(pixels, 0);
}

static void gradient(pixel *soft, size_t soft_bytes) {
  __hpvm__hint(DEVICE);
  __hpvm__attributes(1, soft, 0);
  long x = own_x(), y = own_y();
  __hpvm__return(2, at(soft, x + 1, y) - at(soft, x - 1, y), at(soft, x, y + 1) - at(soft, x, y - 1));
}

static void threshold(int dx, int dy, pixel *marks, size_t marks_bytes) {
  __hpvm__hint(DEVICE);
  __hpvm__attributes(0, 1, marks);
  marks[own_y() * WIDTH + own_x()] = dx * dx + dy * dy > STEEP * STEEP;
  __hpvm__return(2, marks, marks_bytes);
}

static void outline(pixel *soft, size_t soft_bytes, pixel *marks, size_t marks_bytes) {
  void *first = __hpvm__createNodeND(2, gradient, (size_t)WIDTH, (size_t)HEIGHT);
  void *second = __hpvm__createNodeND(2, threshold, (size_t)WIDTH, (size_t)HEIGHT);
  bind_buffer(first, 0, 0, 0);
  __hpvm__edge(first, second, 0, 0, 0, 0);
  __hpvm__edge(first, second, 0, 1, 1, 0);
  bind_buffer(second, 2, 2, 0);
  return_buffer(second, 0);
}

static void count(pixel *marks, size_t marks_bytes) {
  __hpvm__hint(CPU_TARGET);
  __hpvm__attributes(1, marks, 0);
  long sum = 0;
  for (size_t i = 0; i < marks_bytes; i++) sum += marks[i];
  __hpvm__return(1, sum);
}

static void find_edges(pixel *frame, size_t frame_bytes, pixel *soft, size_t soft_bytes, pixel *marks, size_t marks_bytes) {
  void *first = __hpvm__createNodeND(2, smooth, (size_t)WIDTH / TILE, (size_t)HEIGHT / TILE);
  void *second = __hpvm__createNodeND(0, outline), *third = __hpvm__createNodeND(0, count);
  bind_buffer(first, 0, 0, 1);
  bind_buffer(first, 2, 2, 1);
  pass_buffer(first, second, 0, 1);
  bind_buffer(second, 4, 2, 1);
  pass_buffer(second, third, 0, 1);
  __hpvm__bindOut(third, 0, 0, 1);
}

struct __attribute__((packed)) buffer {
  pixel *pixels;
  size_t bytes;
};

// A disc that moves right and grows.
static void film(pixel *frame, int time) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) {
      int dx = x - 10 - 4 * time, dy = 2 * (y - HEIGHT / 2), radius = 10 + 2 * time;
      frame[y * WIDTH + x] = dx * dx + dy * dy < radius * radius ? 200 : 40;
    }
}

int main(void) {
  // Frames are in the stream together, so each has its own buffers.
  static pixel frames[FRAMES][HEIGHT * WIDTH], soft[FRAMES][HEIGHT * WIDTH], marks[FRAMES][HEIGHT * WIDTH];
  __hpvm__init();
  void *stream = __hpvm__launch(1, find_edges, NULL);
  for (int t = 0; t < FRAMES; t++) {
    film(frames[t], t);
    struct buffer inputs[] = {{frames[t], sizeof frames[t]}, {soft[t], sizeof soft[t]}, {marks[t], sizeof marks[t]}};
    __hpvm__push(stream, inputs);
  }
  for (int t = 0; t < FRAMES; t++) {
    long *sum = __hpvm__pop(stream);
    printf("frame %d: %ld pixels on an edge\n", t, *sum);
    free(sum);
  }
  __hpvm__wait(stream);
  __hpvm__cleanup();

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) putchar(marks[FRAMES - 1][y * WIDTH + x] ? '#' : '.');
    putchar('\n');
  }
}
