import type { BenchmarkEnvironment } from './environment.js';
import { measureMs } from './measurements.js';

export interface ResourceUsage {
  serverCpuS: number;
  redisCpuS: number;
  serverBytes: number;
  redisBytes: number;
}

/** Reads the CPU and memory usage that the server and its Redis report. */
export async function readResourceUsage({
  server,
  redis,
}: BenchmarkEnvironment): Promise<ResourceUsage> {
  const text = (await server.admin.get('/metrics')).text + (await redis.info());
  const readMetric = (name: string): number =>
    Number(new RegExp(`^${name}[ :](.*)`, 'm').exec(text)?.[1]);
  return {
    serverCpuS: readMetric('process_cpu_seconds_total'),
    redisCpuS: readMetric('used_cpu_sys') + readMetric('used_cpu_user'),
    serverBytes: readMetric('process_resident_memory_bytes'),
    redisBytes: readMetric('used_memory') - readMetric('mem_not_counted_for_evict'),
  };
}

/** The CPU time of the server and of Redis while `action` runs. */
export async function measureCpuTime(
  environment: BenchmarkEnvironment,
  action: () => Promise<unknown>,
): Promise<Record<'serverS' | 'redisS' | 'elapsedS', number>> {
  const before = await readResourceUsage(environment);
  const elapsedS = (await measureMs(action)) / 1000;
  const after = await readResourceUsage(environment);
  const serverS = after.serverCpuS - before.serverCpuS;
  return { serverS, redisS: after.redisCpuS - before.redisCpuS, elapsedS };
}

/** Their combined CPU usage while `action` runs, as a fraction of one core. */
export async function measureCoreUsage(
  environment: BenchmarkEnvironment,
  action: () => Promise<unknown>,
): Promise<number> {
  const { serverS, redisS, elapsedS } = await measureCpuTime(environment, action);
  return (serverS + redisS) / elapsedS;
}
