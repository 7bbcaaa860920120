#!/usr/bin/env python3
"""Write a seeded HLSL shader in which every identifier and comment carries a marker.

usage: leakgen.py STAGE SEED

The marker says what may become of the name: see SECRET, BOUND and SHOWN.
"""

import random
import sys

#: Nothing needs it.
SECRET = "Zsecret"
#: A resource or a type within one, which DXC's linker joins libraries by.
BOUND = "Zbound"
#: An entry, an export or a type in its signature, a semantic, a node or a subobject.
SHOWN = "Zshown"

# In these, ~ stands for SECRET, $ for BOUND and ` for SHOWN.
COMMON = """
// ~remark
#define ~MACRO 3 /* ~aside */
struct $Inner { float ~x; min16float ~low; };
struct $Element { $Inner ~inner; float2x2 ~turn; };
RWStructuredBuffer<$Element> $Elements : register(u0);
RWBuffer<float> $Out : register(u1);
cbuffer $Constants : register(b0) { float ~gain; $Inner ~nested; float ~row[2]; };
"""
#: Each defines `float ~piece#(uint ~i)`, where # is its number.
PIECES = [
    """struct ~Weights# { float ~w[4]; };
    ~Weights# ~fill#(uint ~at) { ~Weights# ~m; for (uint ~k = 0; ~k < 4; ++~k) ~m.~w[~k] = $Out[~k + ~at]; return ~m; }
    void ~blend#(inout float ~weights[4], uint ~at) { ~weights[~at & 3] *= 2; }
    float ~piece#(uint ~i) { ~Weights# ~m = ~fill#(~i); ~blend#(~m.~w, ~i); return ~m.~w[~i >> 2 & 3]; }""",
    """static const float ~table#[4] = { 1, 5, 2, ~MACRO };
    float ~piece#(uint ~i) { return ~table#[~i & 3] * ~gain; }""",
    """struct ~State# { float ~history[4]; uint ~count; };
    static ~State# ~state#;
    float ~piece#(uint ~i) { ~state#.~history[~i & 3] = ~row[~i & 1]; return ~state#.~history[~i >> 3 & 3]; }""",
    """static float ~start# = $Out[7] + ~nested.~x;
    float ~piece#(uint ~i) { return ~start# += ~i; }""",
    """namespace ~space# { enum class ~Mode { ~First, ~Second }; static ~Mode ~modes[2];
    template <typename ~T> ~T ~twice(~T ~value) { return ~value + ~value; } }
    float ~piece#(uint ~i) { ~space#::~modes[~i & 1] = ~space#::~Mode::~Second;
    return ~space#::~twice<float>((int)~space#::~modes[~i >> 1 & 1]); }""",
    """class ~Shape# { float ~size; float ~area() { return ~size * ~size; } };
    float ~piece#(uint ~i) { ~Shape# ~shape; ~shape.~size = $Elements[~i].~inner.~low + $Elements[~i].~turn[1].x;
    precise float ~result = ~shape.~area(); [loop] while (~result > ~gain) ~result *= $Out[~i]; return ~result; }""",
    """[noinline] float ~apart#(float ~value) { return ~value * ~value + 3; }
    float ~piece#(uint ~i) { return ~apart#(~i) + ~apart#(~gain); }""",
]
TILE = """struct ~Tile { float ~value; uint ~count; }; groupshared ~Tile ~tiles[8]; groupshared uint ~total;
float ~share(uint ~i) { ~tiles[~i & 7].~value = ~all(~i); InterlockedAdd(~total, 1); GroupMemoryBarrierWithGroupSync();
return ~tiles[7 - ~i & 7].~value + ~total; }
"""
VERTEX = "struct ~Vertex { float4 ~position : SV_Position; float ~extra : `EXTRA; };\n"
FACTORS = "struct ~Factors { float ~edges[3] : SV_TessFactor; float ~inside : SV_InsideTessFactor; };\n"
PAYLOAD = "struct ~Payload { float ~amount; };\n"
STAGES = {
    "cs": TILE + "[numthreads(8, 1, 1)] void `main(uint ~i : SV_GroupIndex) { $Out[~i] = ~share(~i); }",
    "vs": VERTEX + "~Vertex `main(uint ~i : SV_VertexID) { return (~Vertex)~all(~i); }",
    "ps": VERTEX + "float4 `main(~Vertex ~in) : SV_Target { return ~all(~in.~extra); }",
    "gs": VERTEX
    + """[maxvertexcount(1)] void `main(point ~Vertex ~in[1], inout PointStream<~Vertex> ~out) {
    ~out.Append((~Vertex)~all(~in[0].~extra)); }""",
    "hs": VERTEX
    + FACTORS
    + """~Factors ~patch(InputPatch<~Vertex, 3> ~in) { return (~Factors)~all(~in[0].~extra); }
    [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
    [patchconstantfunc("~patch")] ~Vertex `main(InputPatch<~Vertex, 3> ~in, uint ~i : SV_OutputControlPointID) {
    ~Vertex ~out = ~in[~i]; ~out.~extra += 1; return ~out; }""",
    "ds": VERTEX
    + FACTORS
    + """[domain("tri")] ~Vertex `main(~Factors ~f, float3 ~at : SV_DomainLocation, OutputPatch<~Vertex, 3> ~in) {
    return (~Vertex)~all(~in[1].~extra + ~f.~inside); }""",
    "as": TILE
    + PAYLOAD
    + """[numthreads(8, 1, 1)] void `main(uint ~i : SV_GroupIndex) {
    ~Payload ~p = { ~share(~i) }; DispatchMesh(1, 1, 1, ~p); }""",
    "ms": VERTEX
    + PAYLOAD
    + """[outputtopology("triangle")] [numthreads(3, 1, 1)] void `main(uint ~i : SV_GroupIndex, in payload ~Payload ~p,
    out vertices ~Vertex ~points[3], out indices uint3 ~faces[1]) {
    SetMeshOutputCounts(3, 1); ~points[~i] = (~Vertex)~all(~p.~amount); ~faces[0] = uint3(0, 1, 2); }""",
    "lib": TILE
    + """struct ~Detail { float ~depth; };
    struct [raypayload] `Hit { float ~hue : read(caller) : write(miss); };
    struct [raypayload] ~Shadow { float ~dark : read(caller) : write(miss); };
    struct ~Callee { ~Detail ~detail; };
    struct `Request { ~Detail ~detail; };
    RaytracingAccelerationStructure $Scene : register(t0);
    RaytracingShaderConfig `sizes = { 16, 8 };
    [shader("compute")] [numthreads(8, 1, 1)] void `main(uint ~i : SV_GroupIndex) { $Out[~i] = ~share(~i); }
    [shader("miss")] void `sky(inout `Hit ~hit) { ~hit.~hue = ~all(RayFlags()); }
    [shader("callable")] void `serve(inout `Request ~request) { ~request.~detail.~depth = ~gain; }
    [shader("raygeneration")] void `camera() { RayDesc ~ray = (RayDesc)1; ~Shadow ~shadow; ~Callee ~callee = { 1 };
    TraceRay($Scene, 0, 255, 0, 1, 0, ~ray, ~shadow); CallShader(0, ~callee); $Out[0] = ~shadow.~dark; }
    export float `offered(float ~value) { return ~all(~value); }""",
    "node": """struct ~Job { uint ~index; };
    [Shader("node")] [NodeLaunch("thread")] [NodeIsProgramEntry]
    void `main(ThreadNodeInputRecord<~Job> ~job, [MaxRecords(1)] NodeOutput<~Job> `next) {
    ThreadNodeOutputRecords<~Job> ~record = `next.GetThreadNodeOutputRecords(1);
    ~record.Get().~index = ~all(~job.Get().~index); ~record.OutputComplete(); }""",
}
#: What clang 22 can compile.
FOR_CLANG = """
// ~remark
struct ~Pair { float ~first, ~second; };
RWStructuredBuffer<float> $Out : register(u0);
cbuffer $Constants : register(b0) { float ~gain; };
groupshared float ~tiles[8];
static const float ~table[4] = { 1, 5, 2, 7 };
float ~mix(~Pair ~pair) { return ~pair.~first * ~pair.~second; }
[numthreads(8, 1, 1)] void `main(uint ~i : SV_GroupIndex) {
  ~Pair ~pair = { ~table[~i & 3], ~gain };
  for (uint ~k = 0; ~k < ~i; ++~k) ~tiles[~k & 7] += ~mix(~pair);
  $Out[~i] = ~tiles[~i >> 1 & 7];
}
"""
#: What it can compile with debug info.
FOR_CLANG_DEBUG = "// ~remark\nvoid ~nothing() {}\n[numthreads(8, 1, 1)] void `main() { ~nothing(); }\n"


def marked(template: str) -> bytes:
    return template.replace("~", SECRET).replace("$", BOUND).replace("`", SHOWN).encode()


def shader(stage: str, seed: int) -> bytes:
    """Seed 0 has every piece."""
    rng = random.Random(seed)
    pieces = [rng.choice(PIECES) for _ in range(rng.randint(1, 5))] if seed else PIECES
    helpers = "\n".join(piece.replace("#", str(number)) for number, piece in enumerate(pieces))
    calls = " + ".join(f"~piece{number}(~i)" for number in range(len(pieces)))
    return marked(f"{COMMON}{helpers}\nfloat ~all(uint ~i) {{ return {calls}; }}\n{STAGES[stage]}\n")


if __name__ == "__main__":
    print(shader(sys.argv[1], int(sys.argv[2])).decode())
