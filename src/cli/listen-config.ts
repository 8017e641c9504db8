import { buildLocalUrl } from '../infrastructure/config/local-url.js';
import { type Environment, readSettings } from '../infrastructure/config/read-settings.js';
import { StartupError } from '../common/errors/startup-error.js';
import { getCredentialsPath, readCredentials } from '../bootstrap/seed/credentials-file.js';
import type { ListenOptions } from './arguments.js';

const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export interface ListenConfig {
  source: URL;
  key: string;
  target: URL;
}

/** Defaults omitted options from the settings of the server in the working directory. */
export function resolveListenConfig(
  options: ListenOptions,
  environment: Environment,
): ListenConfig {
  const { HOST, PORT, DATA_DIR, ANTEROOM_URL, ANTEROOM_KEY } = environment;
  const { host, port, dataDir } = readSettings({ HOST, PORT, DATA_DIR });
  const target = parseUrlOption('--forward-to', options.forwardTo);
  const explicitUrl = options.url ?? (ANTEROOM_URL || undefined);
  const source = parseUrlOption('--url', explicitUrl ?? buildLocalUrl(host, port));
  source.pathname = source.pathname.replace(/\/*$/, '/api/v1/webhook-listener');
  if (options.workspace) source.searchParams.set('workspace_id', options.workspace);

  const explicitKey = (options.key ?? ANTEROOM_KEY)?.trim();
  if (!explicitKey && explicitUrl && !LOOPBACK_HOST.test(source.hostname)) {
    throw new StartupError(
      'Give --key or ANTEROOM_KEY: the key in credentials.json is not sent to another host.',
    );
  }
  const key = explicitKey || readCredentials(dataDir)?.secret_key;
  if (!key) {
    throw new StartupError(
      `Give --key or ANTEROOM_KEY: ${getCredentialsPath(dataDir)} does not exist.`,
    );
  }
  if (!/^[!-~]+$/.test(key))
    throw new StartupError('The key must contain only printable ASCII characters, with no spaces.');
  return { source, key, target };
}

/** Accepts a URL, or the short forms `8080/hook` and `localhost:8080/hook`. */
function parseUrlOption(option: string, text: string): URL {
  const withHost = text.replace(/^:?(?=\d+(\/|$))/, 'localhost:');
  const absoluteUrl = withHost.includes('://') ? withHost : `http://${withHost}`;
  if (!URL.canParse(absoluteUrl) || !/^https?:\/\/[^/]/i.test(absoluteUrl)) {
    throw new StartupError(`${option} must be an http:// or https:// URL, or a port.`);
  }
  return new URL(absoluteUrl);
}
