"""The outside judges of dxtrim's output: DXC and LLVM, and a container reader that shares no code with it."""
