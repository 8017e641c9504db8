import { rmSync } from 'node:fs';
import { Config } from '../../src/infrastructure/config/config.js';
import { ClockService } from '../../src/infrastructure/redis/clock.service.js';
import { startServer } from '../../src/bootstrap/server.js';
import type { TestApp } from './test-app.js';
import { Api } from './api.js';
import { createTempDirectory } from './temp-resources.js';

/** Another server in this process, on the same stores and the same clock. */
export async function startSecondNode({ server: first }: TestApp) {
  const dataDir = createTempDirectory();
  const server = await startServer({ ...first.app.get(Config), dataDir }, (app) => {
    Object.defineProperty(app.get(ClockService), 'pinnedMs', {
      get: () => first.app.get(ClockService).pinnedMs,
    });
  });
  return {
    /** Returns a client with the same credential that calls this node. */
    via: (client: Api) => new Api(() => server.url, client.credential),
    async stop() {
      await server.stop();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
