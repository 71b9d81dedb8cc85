/* Calls, a jump table, strings and constants, which a binary reaches by addresses that move. */
extern int report(const char *text, double value);
int counts[8];

static int twice(int value) { return report("twice", value * 2.5); }

int choose(int kind) {
    switch (kind) {
    case 0: return twice(kind);
    case 1: return report("one", 1.5) + 1;
    case 2: return counts[2]++;
    case 3: return twice(counts[3]) * 3;
    case 4: return counts[kind] - 7;
    default: return -1;
    }
}
