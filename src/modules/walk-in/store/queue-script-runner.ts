import type { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { Batch, ScriptBatcher } from '../../../infrastructure/redis/script-batcher.js';
import type { Script } from '../../../infrastructure/redis/script.js';
import { getShard, type Shard } from '../../../infrastructure/redis/shards.js';
import type { QueueInput } from './walk-in-scripts.js';

/** A request may also emit 40 events, so a full batch takes a few milliseconds at most. */
const BATCH_SIZE = 12;

/** Runs a script that takes a list of requests (see `Transition.runEach`) for one request at a time. */
export class QueueScriptRunner<Input extends QueueInput, Output> {
  private readonly batcher: ScriptBatcher<Input, Output>;
  private readonly batchesByShard = new Map<Shard, Batch<Input, Output>>();

  constructor(
    private readonly redis: RedisService,
    private readonly script: Script<Input[], Output[]>,
  ) {
    this.batcher = new ScriptBatcher(redis, BATCH_SIZE);
  }

  run(input: Input): Promise<Output> {
    const batch = this.batchesByShard.getOrInsertComputed(
      getShard(input.queueId),
      (shard) => new Batch((inputs) => this.redis.runScript(this.script, shard, inputs)),
    );
    return this.batcher.enqueueItem(batch, input);
  }
}
