target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%struct.Cell = type { i32, [3 x i32] }

@IdleTile = external addrspace(3) global [64 x float], align 4
@Cells = external addrspace(3) global [5 x %struct.Cell], align 4
@Flag = external addrspace(3) global i32, align 4

declare void @dx.op.setMeshOutputCounts(i32, i32, i32) nounwind

define void @main() {
  store i32 1, i32 addrspace(3)* getelementptr ([5 x %struct.Cell], [5 x %struct.Cell] addrspace(3)* @Cells, i32 0, i32 1, i32 0), align 4
  store i32 1, i32 addrspace(3)* @Flag, align 4
  call void @dx.op.setMeshOutputCounts(i32 168, i32 0, i32 0)
  ret void
}

!dx.version = !{!0}
!dx.valver = !{!3}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}

!0 = !{i32 1, i32 5}
!1 = !{!"ms", i32 6, i32 5}
!2 = !{void ()* @main, !"main", null, null, !{i32 9, !{!{i32 1, i32 1, i32 1}, i32 3, i32 1, i32 2, i32 0}}}
!3 = !{i32 1, i32 8}
