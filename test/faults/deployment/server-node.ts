import { type ServerProcess, startProcess } from '../../support/process.js';

const PRELOAD_URL = new URL('preload.js', import.meta.url).href;
const HEAP_MB = 512;

/** One server, across its restarts. */
export class ServerNode {
  private server: ServerProcess | undefined;
  private previousOutput = '';
  private pendingStart: Promise<ServerProcess> | undefined;
  private isStopping = false;
  private isDisposed = false;
  /** The number of exits that `stop` did not request. */
  crashCount = 0;
  /** While set, the workload's requests wait outside the server, as in a proxy, until it settles. */
  proxyBacklog: Promise<unknown> | undefined;

  constructor(private readonly env: Record<string, string | undefined>) {}

  /** Undefined while the server is down. The port changes at each start. */
  get url() {
    return this.server?.url;
  }

  getOutput() {
    return this.previousOutput + (this.server?.output() ?? '');
  }

  async start({ skewMs = 0 } = {}) {
    const env = { ...this.env, SKEW_MS: String(skewMs) };
    if (this.isDisposed) throw new Error('Cannot start a node that has been disposed of.');
    this.pendingStart = startProcess(env, {
      nodeArgs: [`--max-old-space-size=${HEAP_MB}`, '--import', PRELOAD_URL],
    });
    const server = await this.pendingStart;
    [this.server, this.isStopping] = [server, false];
    void server.exited.then(() => {
      if (!this.isStopping) this.crashCount++;
      [this.previousOutput, this.server] = [this.getOutput(), undefined];
    });
  }

  sendSignal(signal: NodeJS.Signals) {
    this.server?.child.kill(signal);
  }

  /** Stops the server permanently, even if a fault has suspended it or is starting it. */
  async dispose() {
    this.isDisposed = true;
    await this.pendingStart?.catch(() => undefined);
    this.sendSignal('SIGCONT');
    await this.stop('SIGTERM');
  }

  /** Returns the exit code and the time to exit. Sends SIGKILL after 15 s. */
  async stop(signal: NodeJS.Signals) {
    this.isStopping = true;
    const startedMs = performance.now();
    const killTimer = setTimeout(() => this.sendSignal('SIGKILL'), 15_000);
    const code = await this.server?.stop(signal);
    clearTimeout(killTimer);
    return { code, elapsedMs: Math.round(performance.now() - startedMs) };
  }
}
