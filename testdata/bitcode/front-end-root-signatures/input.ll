target triple = "dxil-pc-shadermodel6.6-library"

define void @dead_entry() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}

define void @entry() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}

!dx.rootsignatures = !{!0, !1}

!0 = !{ptr @dead_entry, !{!{!"RootFlags", i32 1}}, i32 2}
!1 = !{ptr @entry, !{!{!"RootFlags", i32 2}}, i32 2}
