import { readEnvironment, readSettings } from '../infrastructure/config/read-settings.js';
import { startServer } from '../bootstrap/server.js';
import { formatStartupBanner } from './startup-banner.js';

/** Longer than any shutdown, so it ends only a start that is waiting, as for the migration lock. */
const EXIT_TIMEOUT_MS = 5000;

export async function runServeCommand(stopSignal: Promise<unknown>): Promise<void> {
  void stopSignal.then(() => setTimeout(() => process.exit(1), EXIT_TIMEOUT_MS));
  const settings = readSettings(readEnvironment());
  const server = await startServer(settings);
  console.log(formatStartupBanner(server.url, settings, process.stdout.isTTY));
  await stopSignal;
  await server.stop();
}
