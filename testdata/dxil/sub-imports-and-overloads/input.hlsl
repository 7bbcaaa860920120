struct Hue { float3 rgb; };
LocalRootSignature PaintRS = { "RootConstants(num32BitConstants=4, b3)" };
TriangleHitGroup PlasterGroup = { "farAlpha", "plaster" };
TriangleHitGroup CopperGroup = { "farAlpha", "copper" };
TriangleHitGroup FenceGroup = { "cutout", "copper" };
TriangleHitGroup GrilleGroup = { "farGrille", "copper" };
SubobjectToExportsAssociation PaintBind = { "PaintRS", "CopperGroup;plaster;FenceGroup;GrilleGroup" };
[shader("closesthit")] void plaster(inout Hue h, BuiltInTriangleIntersectionAttributes a) { h.rgb = 1; }
[shader("closesthit")] void copper(inout Hue h, BuiltInTriangleIntersectionAttributes a) { h.rgb = a.barycentrics.xyy; }
[shader("anyhit")] void cutout(inout Hue h, BuiltInTriangleIntersectionAttributes a) { IgnoreHit(); }
namespace util {
export float copper(float x) { return x * 2; }
export float cutout(float x) { return x * 3; }
}
