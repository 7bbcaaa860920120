struct Hue { float3 color; };

RaytracingPipelineConfig1 Pipeline = { 1, RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES };
SubobjectToExportsAssociation PipelineBind = { "Pipeline", "dusk" };

[shader("miss")] void dusk(inout Hue hue) { hue.color = 0.25; }
[shader("miss")] void dawn(inout Hue hue) { hue.color = 0.75; }
[shader("closesthit")] void slate(inout Hue hue, BuiltInTriangleIntersectionAttributes a) { hue.color = GeometryIndex(); }
