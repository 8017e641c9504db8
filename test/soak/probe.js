// Loaded into the server with `--import`. For each line on stdin, advances the server's clocks by
// that many milliseconds, and prints the heap size.
import { createInterface } from 'node:readline';
import { RedisService } from '../../dist/infrastructure/redis/redis.service.js';

const realNow = Date.now;
let clockOffsetMs = 0;
Date.now = () => realNow() + clockOffsetMs;

const { onModuleInit } = RedisService.prototype;
RedisService.prototype.onModuleInit = function () {
  Object.defineProperty(this.clock, 'pinnedMs', {
    get: () => (clockOffsetMs ? Date.now() : undefined),
  });
  return onModuleInit.call(this);
};

createInterface(process.stdin).on('line', (line) => {
  clockOffsetMs += Number(line);
  globalThis.gc();
  console.log(`heap ${process.memoryUsage().heapUsed}`);
});
