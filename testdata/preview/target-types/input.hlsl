// DXC 1.8 cannot read this, so it is no case for the judges. Built by a preview of DXC 1.10: dxc -T lib_6_10
RWByteAddressBuffer Sink;
[shader("compute")] [numthreads(4, 4, 4)] void narrow() {
  __builtin_LinAlgMatrix [[__LinAlgMatrix_Attributes(4, 5, 4, 1, 2)]] m;
  __builtin_LinAlg_FillMatrix(m, 5);
  Sink.Store(0, __builtin_LinAlg_MatrixLength(m));
}
[shader("compute")] [numthreads(4, 4, 4)] void wide() {
  __builtin_LinAlgMatrix [[__LinAlgMatrix_Attributes(4, 8, 4, 0, 2)]] m;
  __builtin_LinAlg_FillMatrix(m, 7);
  Sink.Store(4, __builtin_LinAlg_MatrixLength(m));
}
[shader("compute")] [numthreads(1, 1, 1)] void plain() { Sink.Store(8, 1); }
