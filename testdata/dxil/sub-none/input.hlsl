struct Hue { float3 rgb; };
struct Orb { float3 n; };
[shader("raygeneration")] void camera() {}
[shader("miss")] void sky(inout Hue h) { h.rgb = 1; }
[shader("closesthit")] void wood(inout Hue h, Orb o) { h.rgb = 2; }
[shader("closesthit")] void glass(inout Hue h, Orb o) { h.rgb = 3; }
[shader("anyhit")] void leaf(inout Hue h, Orb o) { IgnoreHit(); }
[shader("anyhit")] void fence(inout Hue h, Orb o) { AcceptHitAndEndSearch(); }
[shader("intersection")] void marble() { Orb o = { ObjectRayOrigin() }; ReportHit(1, 0, o); }
namespace util { export float wood(float x) { return x * 2; } }
export float blend(float x) { return x * 3; }
export float blend(int x) { return x * 4; }
