// The pitch of each frame of 16-bit speech: the lag at which the signal differs least from itself.
#include <stdio.h>
#include <stdlib.h>

enum { FRAME = 640, SHORTEST = 32, LONGEST = 500 };

static int pitch(const short *s) {
  unsigned least = ~0u;
  int found = 0;
  for (int lag = SHORTEST; lag < LONGEST; lag++) {
    unsigned difference = 0;
    for (const short *p = s; p < s + FRAME; p++) difference += abs(p[0] - p[lag]);
    if (difference < least) least = difference, found = lag;
  }
  return found;
}

int main(int argc, char **argv) {
  (void)argv; // any argument asks for the small size
  int frames = argc > 1 ? 4 : 16000, hop = 160, length = frames * hop + FRAME + LONGEST;
  short *speech = malloc(length * sizeof *speech);
  int *track = malloc(frames * sizeof *track);
  for (int i = 0; i < length; i++) speech[i] = (short)(i % (90 + i / 4000 % 60) * 200 - 9000 + (i * 40503u >> 9) % 700);
  for (int f = 0; f < frames; f++) track[f] = pitch(speech + f * hop);
  long sum = 0;
  for (int f = 0; f < frames; f++) sum += (long)track[f] * (f % 13 + 1);
  printf("%ld\n", sum);
}
