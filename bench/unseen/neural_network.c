// A dense network with two hidden layers, trained by back-propagation on mini-batches.
#include <math.h>

#include "../kernels/kernel.h"

#define LAYERS 3

typedef struct {
  int in, out;
  float *w, *bias, *output, *delta;
} Layer;

static void forward(Layer *l, const float *input, int batch, int relu) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < l->out; o++) {
      float sum = l->bias[o];
      for (int i = 0; i < l->in; i++) sum += l->w[o * l->in + i] * input[b * l->in + i];
      l->output[b * l->out + o] = relu && sum < 0 ? 0 : sum;
    }
}

// Softmax with cross-entropy: returns the loss, and leaves its gradient in delta.
static float loss(Layer *l, const int *label, int batch) {
  float total = 0;
  for (int b = 0; b < batch; b++) {
    const float *z = l->output + b * l->out;
    float top = z[0], sum = 0;
    for (int o = 1; o < l->out; o++) top = fmaxf(top, z[o]);
    for (int o = 0; o < l->out; o++) sum += expf(z[o] - top);
    for (int o = 0; o < l->out; o++) l->delta[b * l->out + o] = (expf(z[o] - top) / sum - (o == label[b])) / batch;
    total += logf(sum) + top - z[label[b]];
  }
  return total / batch;
}

static void backward(const Layer *l, Layer *below, int batch) {
  for (int b = 0; b < batch; b++)
    for (int i = 0; i < l->in; i++) {
      float sum = 0;
      for (int o = 0; o < l->out; o++) sum += l->delta[b * l->out + o] * l->w[o * l->in + i];
      below->delta[b * l->in + i] = below->output[b * l->in + i] > 0 ? sum : 0;
    }
}

static void update(Layer *l, const float *input, int batch, float rate) {
  for (int o = 0; o < l->out; o++) {
    for (int i = 0; i < l->in; i++) {
      float gradient = 0;
      for (int b = 0; b < batch; b++) gradient += l->delta[b * l->out + o] * input[b * l->in + i];
      l->w[o * l->in + i] -= rate * gradient;
    }
    for (int b = 0; b < batch; b++) l->bias[o] -= rate * l->delta[b * l->out + o];
  }
}

int main(int argc, char **argv) {
  int width[LAYERS + 1] = {SIZE(29, 784), SIZE(21, 300), SIZE(13, 100), 10};
  int batch = SIZE(7, 100), samples = batch * SIZE(2, 4), epochs = SIZE(2, 3);
  float *data = zeros(samples * width[0], sizeof *data);
  int *label = zeros(samples, sizeof *label);
  for (int s = 0; s < samples; s++) {
    label[s] = 10 * uniform();
    for (int i = 0; i < width[0]; i++) data[s * width[0] + i] = uniform() - 0.5 + (i % 10 == label[s]);
  }
  Layer net[LAYERS];
  for (int k = 0; k < LAYERS; k++) {
    int in = width[k], out = width[k + 1];
    net[k] = (Layer){in, out, zeros(in * out, sizeof(float)), zeros(out, sizeof(float)),
                     zeros(batch * out, sizeof(float)), zeros(batch * out, sizeof(float))};
    for (int i = 0; i < in * out; i++) net[k].w[i] = (2 * uniform() - 1) * sqrt(6.0 / in);
  }

  for (int epoch = 0; epoch < epochs; epoch++) {
    float total = 0;
    for (int first = 0; first < samples; first += batch) {
      const float *x = data + first * width[0];
      for (int k = 0; k < LAYERS; k++) forward(&net[k], k ? net[k - 1].output : x, batch, k < LAYERS - 1);
      total += loss(&net[LAYERS - 1], label + first, batch);
      for (int k = LAYERS - 1; k > 0; k--) backward(&net[k], &net[k - 1], batch);
      for (int k = 0; k < LAYERS; k++) update(&net[k], k ? net[k - 1].output : x, batch, 0.05f);
    }
    printf("epoch %d loss %a\n", epoch, total);
  }

  for (int k = 0; k < LAYERS; k++) print_hash("weights", net[k].w, net[k].in * net[k].out * sizeof(float));
}
