/* For each measured spectrum, the library entry that it correlates best with, and how many come close. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int nq = argc > 1 ? 19 : 1500, nl = argc > 1 ? 23 : 3000, len = argc > 1 ? 17 : 200;
    int i, j, k, close = 0;
    long which = 0;
    double *query = malloc(sizeof(double) * nq * len), *library = malloc(sizeof(double) * nl * len);
    int *match = malloc(sizeof(int) * nq);

    (void)argv; /* any argument asks for the small size */

    for (i = 0; i < nq * len; i++)
        query[i] = rand() / (double)RAND_MAX - 0.5;
    for (i = 0; i < nl * len; i++)
        library[i] = rand() / (double)RAND_MAX - 0.5;

    for (i = 0; i < nq; i++) {
        double top = -1e30;
        match[i] = -1;
        for (j = 0; j < nl; j++) {
            double dot = 0.0;
            for (k = 0; k < len; k++)
                dot += query[i * len + k] * library[j * len + k];
            if (dot > 2.5)
                close++;
            if (dot > top) {
                top = dot;
                match[i] = j;
            }
        }
    }
    for (i = 0; i < nq; i++)
        which += (long)match[i] * (i + 1);
    printf("%d %ld\n", close, which);
    return 0;
}
