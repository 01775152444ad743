// Heap array of 64-byte structs whose elements are visited whole and at random; splitting would cost a cache miss per field.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct account {
    long balance, limit, deposits, withdrawals, fees, visits, last, flags;
};

static struct account *accounts;

int main(int argc, char **argv) {
    int small = argc > 1 && strcmp(argv[1], "small") == 0;
    volatile long count = small ? 1021 : 1000003, transfers = small ? 5000 : 20000000;
    long n = count, m = transfers;
    accounts = calloc(n, sizeof *accounts);
    if (!accounts) return 1;

    unsigned long state = 1, total = 0;
    for (long t = 0; t < m; t++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        struct account *a = &accounts[(state >> 33) % n];
        long amount = state >> 56;
        a->balance += amount - a->fees;
        a->limit += a->flags & 3;
        a->deposits += amount;
        a->withdrawals += a->limit & 7;
        a->fees = (a->deposits - a->withdrawals) & 15;
        a->flags ^= a->last + a->visits++;
        a->last = t;
    }
    // This sweep is nested deeper, and yet is the smaller part of the run.
    for (int round = 1; round <= 2; round++)
        for (long i = 0; i < n; i++) total += accounts[i].balance * round;
    printf("total %lu\n", total);
    free(accounts);
    return 0;
}
