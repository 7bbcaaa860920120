RWBuffer<float> Bound : register(u0);

export void storeBound(uint at) { Bound[at] = 1; }
export double fineHalf(double x) { return x * 0.5; }
