struct [raypayload] Inner { float z : read(caller) : write(miss); };
struct [raypayload] Outer { Inner inner; };
struct [raypayload] Spare { float y : read(caller) : write(miss); };
RaytracingAccelerationStructure Scene;
RWBuffer<float> Film;
[shader("raygeneration")] void camera() { Outer p; TraceRay(Scene, 0, 255, 0, 1, 0, (RayDesc)0, p); Film[0] = p.inner.z; }
[shader("miss")] void sky(inout Spare p) { p.y = 1; }
export float plain() { return 1; }
