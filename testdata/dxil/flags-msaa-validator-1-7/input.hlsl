RWTexture2DMS<float4, 4> Samples : register(u0);
RWBuffer<float> Plain : register(u1);

export void paintSample(uint2 at) { Samples.sample[1][at] = 1; }
export void paintPlain(uint at) { Plain[at] = 1; }
