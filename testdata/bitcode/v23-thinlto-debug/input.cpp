struct DeadPair { long first; _Accum second; };
DeadPair dead_pair;
int dead_before(int x) { static int dead_calls; return dead_calls += x + dead_pair.first; }

struct Level { int count; _Fract share; };
Level level;
extern "C" int raise(int by) { static int calls; ++calls; return level.count += by; }
