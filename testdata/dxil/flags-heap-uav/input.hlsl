RWBuffer<float> Bound : register(u0);

export void storeBound(uint at) { Bound[at] = 1; }
export void storeHeap(uint at) { RWBuffer<float> heap = ResourceDescriptorHeap[at]; heap[0] = 1; }
