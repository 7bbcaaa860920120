struct Corner { float4 at : SV_Position; float2 uv : TEXCOORD0; };
struct Edges { float outer[3] : SV_TessFactor; float inner : SV_InsideTessFactor; };
struct Facet { uint id : FACET; };
struct Cargo { uint count; };
struct Job { uint item; };
struct [raypayload] Hue { float3 rgb : read(caller) : write(miss); };
RWBuffer<float> Tally : register(u0);
Texture2D<float4> Paint : register(t0);
groupshared Cargo cargo;

[shader("vertex")] Corner place(float3 at : POSITION, float2 uv : TEXCOORD0) { Corner c = { at.xyzz, uv }; return c; }
[shader("vertex")] void idle() {}
[shader("pixel")] float4 shade(Corner c) : SV_Target { return Paint[uint2(c.uv)]; }
[shader("geometry")] [maxvertexcount(3)] void copy(triangle Corner c[3], inout TriangleStream<Corner> s) { s.Append(c[0]); }
Edges measure(InputPatch<Corner, 3> p) { Edges e = { 1, 2, 3, p[0].uv.x }; return e; }
[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
[patchconstantfunc("measure")] Corner divide(InputPatch<Corner, 3> p, uint i : SV_OutputControlPointID) { return p[i]; }
[shader("domain")] [domain("tri")] Corner bend(Edges e, float3 w : SV_DomainLocation, const OutputPatch<Corner, 3> p) {
  Corner c = p[0];
  c.at.xyz *= w * e.inner;
  return c;
}
[shader("compute")] [numthreads(8, 2, 1)] void count() { Tally[0] = 1; }
[shader("amplification")] [numthreads(4, 1, 1)] void cull() { cargo.count = 2; DispatchMesh(1, 1, 1, cargo); }
[shader("mesh")] [numthreads(3, 1, 1)] [outputtopology("triangle")]
void weave(out vertices Corner v[3], out indices uint3 t[1], out primitives Facet f[1]) {
  SetMeshOutputCounts(3, 1);
  v[0] = (Corner)0;
  t[0] = uint3(0, 1, 2);
  f[0].id = 7;
}
[shader("node")] [NodeLaunch("thread")] void chore(ThreadNodeInputRecord<Job> job) { Tally[job.Get().item] = 2; }
[shader("miss")] void sky(inout Hue h) { h.rgb = 1; }
export float helper(float a) { return a * 2; }
