namespace left { Texture2D<float> Map; }
namespace right { Texture2D<float> Map; }
struct Kit { Texture2D<float> maps[2]; };
Kit kit;
struct Pose { float4x4 m; };
StructuredBuffer<Pose> Poses;
cbuffer Lens { float4x4 view; };
template<typename T> T twice(T x);
namespace tone { export float tone(Pose p) { return left::Map[uint2(0, 0)] + p.m[0][0]; } }
export float shine() { return twice(right::Map[uint2(0, 0)]) + kit.maps[1][uint2(0, 0)] + Poses[0].m[0][0]; }
export float focus() { return view[0][0]; }
export float plain() { return 1; }
