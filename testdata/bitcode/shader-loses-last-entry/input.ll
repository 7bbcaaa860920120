@tile = global i32 0

define void @dead_entry() "hlsl.shader"="compute" {
  ret void
}

define void @api() {
  store i32 1, ptr @tile
  ret void
}
