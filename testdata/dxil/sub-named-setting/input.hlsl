struct Hue { float3 rgb; };
LocalRootSignature WoodRS = { "RootConstants(num32BitConstants=4, b0)" };
LocalRootSignature GlassRS = { "RootConstants(num32BitConstants=2, b1)" };
RaytracingShaderConfig Sizes = { 12, 8 };
RaytracingPipelineConfig Depth = { 1 };
StateObjectConfig Rules = { STATE_OBJECT_FLAGS_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS };
TriangleHitGroup WoodGroup = { "", "wood" };
TriangleHitGroup GlassGroup = { "", "glass" };
SubobjectToExportsAssociation WoodBind = { "WoodRS", "WoodGroup" };
SubobjectToExportsAssociation GlassBind = { "GlassRS", "GlassGroup" };
SubobjectToExportsAssociation SizesBind = { "Sizes", "camera;WoodGroup;GlassGroup" };
[shader("raygeneration")] void camera() {}
[shader("closesthit")] void wood(inout Hue h, BuiltInTriangleIntersectionAttributes a) { h.rgb = 1; }
[shader("closesthit")] void glass(inout Hue h, BuiltInTriangleIntersectionAttributes a) { h.rgb = a.barycentrics.xyy; }
