import type { AddressInfo } from 'node:net';
import { ConsoleLogger, Logger, type LogLevel } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { serveApiDocs } from './openapi/serve-api-docs.js';
import { AppModule } from '../app.module.js';
import type { Config, Settings } from '../infrastructure/config/config.js';
import { buildLocalUrl } from '../infrastructure/config/local-url.js';
import { verifyRedis } from '../infrastructure/redis/verify-redis.js';
import { resolveConfig } from './embedded/resolve-config.js';
import { createHttpAdapter } from './http/http-adapter.js';
import { StartupError } from '../common/errors/startup-error.js';
import { withTimeout } from '../common/with-timeout.js';
import { SeedService } from './seed/seed.service.js';

/** The time that in-flight requests have to finish at shutdown. */
const DRAIN_TIMEOUT_MS = 2000;
/** Bounds `app.close()`, which a store outage can block. The embedded Redis may take 1 s more. */
const CLOSE_TIMEOUT_MS = 3500;
/** The kernel lowers it to its own limit. Beyond it, a client waits seconds to retry its SYN. */
const ACCEPT_BACKLOG = 65_535;

export interface Server {
  url: string;
  app: NestFastifyApplication;
  stop(): Promise<void>;
}

/** `prepare` is called after dependency injection and before `app.init()`. */
export async function startServer(
  settings: Settings,
  prepare?: (app: NestFastifyApplication) => void,
): Promise<Server> {
  await using disposables = new AsyncDisposableStack();
  const config = await resolveConfig(settings, disposables);
  if (settings.redis) await verifyRedis(settings.redis);
  const app = disposables.adopt(await createApp(config), closeApp);
  prepare?.(app);
  serveApiDocs(app);
  await app.init();
  await app.get(SeedService).seedOnFirstStart(settings.adminKey === undefined);
  const url = await listen(app, config);
  config.publicUrl = settings.publicUrl ?? url;
  const serverResources = disposables.move();
  return { url, app, stop: () => serverResources.disposeAsync() };
}

function createApp(config: Config): Promise<NestFastifyApplication> {
  // Logs are buffered until `listen`, or Nest would duplicate the startup errors that main.ts prints.
  return NestFactory.create<NestFastifyApplication>(
    AppModule.forRoot(config),
    createHttpAdapter(config),
    {
      bodyParser: false,
      abortOnError: false,
      logger: false,
      bufferLogs: true,
      autoFlushLogs: false,
    },
  );
}

async function listen(
  app: NestFastifyApplication,
  { host, port, logLevel }: Config,
): Promise<string> {
  await app.listen({ port, host, backlog: ACCEPT_BACKLOG }).catch((cause: Error) => {
    throw new StartupError(`Cannot listen on HOST and PORT: ${cause.message}`, { cause });
  });
  flushStartupLogs(logLevel);
  return buildLocalUrl(host, (app.getHttpServer().address() as AddressInfo).port);
}

/** Flushes buffered warnings and errors only: the rest is Nest's list of modules and routes. */
function flushStartupLogs(level: Config['logLevel']): void {
  const logLevels: LogLevel[] = [level === 'debug' || level === 'log' ? 'warn' : level];
  const logger = new ConsoleLogger({ json: !process.stdout.isTTY, logLevels });
  Logger.overrideLogger(logger);
  Logger.flush();
  logger.setLogLevels([level]);
}

async function closeApp(app: NestFastifyApplication): Promise<void> {
  const drainTimer = setTimeout(() => app.getHttpServer().closeAllConnections(), DRAIN_TIMEOUT_MS);
  await withTimeout(CLOSE_TIMEOUT_MS, app.close(), () =>
    Logger.warn(
      `Shutdown timed out after ${CLOSE_TIMEOUT_MS} ms; exiting with work in progress`,
      'Server',
    ),
  );
  clearTimeout(drainTimer);
}
