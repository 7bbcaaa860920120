struct Job { uint value; };
RWBuffer<uint> Done : register(u0);

[Shader("node")] [NodeLaunch("thread")] [NodeIsProgramEntry]
void deal(ThreadNodeInputRecord<Job> job,
          [MaxRecords(1)] [NodeID("hand", 1)] [NodeArraySize(2)] NodeOutputArray<Job> hands,
          [MaxRecords(1)] [NodeID("pile", 0)] [UnboundedSparseNodes] NodeOutputArray<Job> piles) {
  Done[0] = job.Get().value;
}

#define NODE(name, id, index) \
  [Shader("node")] [NodeLaunch("thread")] [NodeID(id, index)] \
  void name(ThreadNodeInputRecord<Job> job) { Done[index] = job.Get().value; }

NODE(handZero, "hand", 0)
NODE(handOne, "hand", 1)
NODE(handTwo, "hand", 2)
NODE(handThree, "hand", 3)
NODE(farPile, "pile", 900)
