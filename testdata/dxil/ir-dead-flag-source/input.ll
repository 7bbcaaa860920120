target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

@Tile = external addrspace(3) global float, align 4

declare float @dx.op.waveActiveOp.f32(i32, float, i8, i8) nounwind

define internal void @deadDouble() {
  %narrow = load float, float addrspace(3)* @Tile, align 4
  %wide = fpext float %narrow to double
  ret void
}

define internal void @deadWave() {
  %sum = call float @dx.op.waveActiveOp.f32(i32 119, float 2.0, i8 0, i8 0)
  ret void
}

define void @main() {
  %sum = call float @dx.op.waveActiveOp.f32(i32 119, float 1.0, i8 0, i8 0)
  store float %sum, float addrspace(3)* @Tile, align 4
  ret void
}

!dx.version = !{!0}
!dx.valver = !{!3}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}

!0 = !{i32 1, i32 0}
!1 = !{!"cs", i32 6, i32 0}
!2 = !{void ()* @main, !"main", null, null, !{i32 0, i64 524292, i32 4, !{i32 1, i32 1, i32 1}}}
!3 = !{i32 1, i32 8}
