// Runs simulated clients against the built server over HTTP, on loopback and in a temporary
// directory.
import { parseArgs } from 'node:util';
import { randomLcg } from 'd3-random';
import logUpdate from 'log-update';
import { createFleet } from '../../test/support/fleet.js';
import { loadSessionDurations } from '../eta/session-durations.js';
import { parseOptionsOrExit, parseIntegerOption } from '../eta/options.js';
import { withEnvironment } from '../harness/environment.js';
import { TerminalDashboard } from './terminal-dashboard.js';
import { DemoWorkload } from './demo-workload.js';
import { DemoFlood } from './demo-flood.js';
import { DemoStats } from './demo-stats.js';
import { createDemoConfig } from './demo-config.js';
import { WebhookSubscriber } from './webhook-subscriber.js';

const USAGE = 'npm run demo -- [--lengths FILE] [--seconds N] [--seed N] [--flood]';
const FRAME_INTERVAL_MS = 100;
/** When stdout is not a TTY, a status line is printed at this interval instead of frames. */
const STATUS_INTERVAL_MS = 2000;

const { config, seconds, seed, hasFlood } = parseOptionsOrExit(USAGE, () => {
  const { values } = parseArgs({
    options: {
      lengths: { type: 'string' },
      seconds: { type: 'string', default: '45' },
      seed: { type: 'string', default: '1' },
      flood: { type: 'boolean', default: false },
    },
  });
  return {
    config: createDemoConfig(loadSessionDurations(values.lengths), values.flood),
    hasFlood: values.flood,
    seconds: parseIntegerOption('seconds', values.seconds, 1, 3600),
    seed: parseIntegerOption('seed', values.seed, 0, 2 ** 31 - 1),
  };
});

await withEnvironment(async ({ server, receiver }) => {
  const { settings, seats, arrivalsPerS, speedUp } = config;
  const fleet = await createFleet(server.admin, { settings, pods: { 'pod-1': { seats } } });
  console.log(`Anteroom is serving on ${server.url}, with a new fleet of ${seats} seats.`);
  console.log(
    `For ${seconds} s, ${arrivalsPerS} people come each second. Their visits play at ${Number(speedUp.toPrecision(2))}x speed.\n`,
  );

  const floodTenant = hasFlood ? await fleet.addTenant() : undefined;
  const subscriber = new WebhookSubscriber(receiver);
  const stats = new DemoStats(config);
  const flood = floodTenant && new DemoFlood(floodTenant, subscriber, config);
  const dashboard = new TerminalDashboard(config, stats, subscriber, flood);
  const workload = new DemoWorkload(fleet, subscriber, config, stats);
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      workload.stop();
      flood?.stop();
    });
  }

  const timers = [
    setInterval(() => dashboard.sampleUtilization(), FRAME_INTERVAL_MS),
    process.stdout.isTTY
      ? setInterval(() => logUpdate(dashboard.renderFrame()), FRAME_INTERVAL_MS)
      : setInterval(() => console.log(dashboard.renderStatus()), STATUS_INTERVAL_MS),
  ];
  await Promise.all([
    workload.run(seconds, randomLcg(seed)),
    flood?.run(seconds, randomLcg(seed + 1)),
  ]).finally(() => timers.forEach(clearInterval));
  console.log(`\n${dashboard.renderSummary()}`);
});
