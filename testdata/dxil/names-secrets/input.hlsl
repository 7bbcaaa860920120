struct SecretRecord { float4 secretField; };
cbuffer SecretKnobs : register(b0) { float secretGain; };
StructuredBuffer<SecretRecord> SecretInput : register(t0);
RWBuffer<float4> SecretOutput : register(u0);
groupshared float SecretTile[64];
static const float SecretTable[4] = { 1, 2, 3, 5 };

[numthreads(64, 1, 1)]
void main(uint id : SV_GroupIndex) {
  SecretTile[id] = SecretTable[id & 3] * secretGain;
  GroupMemoryBarrierWithGroupSync();
  SecretOutput[id] = SecretInput[id].secretField * SecretTile[63 - id];
}
