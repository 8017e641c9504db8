import { parseArgs } from 'node:util';

export const HELP = `Anteroom puts people in line for something scarce, and tells them when it is their turn.

Usage:
  anteroom                            Serve. Settings come from the environment or from .env.
  anteroom listen --forward-to URL    Relay a workspace's webhooks to a local port.
  anteroom --help | --version

Options of listen:
  --forward-to URL    Where to post each event: http://localhost:8080/hook, or just 8080
  --url URL           The server. Default: ANTEROOM_URL, or else HOST and PORT
  --key KEY           A secret key. Default: ANTEROOM_KEY, or else the starter's
  --workspace ID      The workspace, if the key is a whole account's
  --notify-only       Forward only the deliveries to a notify URL on https://listen.invalid

Common settings:
  HOST, PORT                 127.0.0.1 and 3000
  DATA_DIR                   .anteroom: the embedded stores, and the starter's credentials.json
  REDIS_URL, DATABASE_URL    Use this Redis and this PostgreSQL, and not the embedded ones`;

export interface ListenOptions {
  forwardTo: string;
  url?: string;
  key?: string;
  workspace?: string;
  notifyOnly?: boolean;
}

export type Command =
  | { name: 'serve' | 'help' | 'version' }
  | { name: 'listen'; options: ListenOptions }
  | { name: 'usage-error'; message: string };

const COMMON_OPTIONS = {
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

const LISTEN_OPTIONS = {
  'forward-to': { type: 'string' },
  url: { type: 'string' },
  key: { type: 'string' },
  workspace: { type: 'string' },
  'notify-only': { type: 'boolean' },
} as const;

export function parseCommand(args: string[]): Command {
  try {
    const options = { ...COMMON_OPTIONS, ...LISTEN_OPTIONS };
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [name, unexpectedArgument] = positionals;
    if (values.help || name === 'help') return { name: 'help' };
    if (values.version) return { name: 'version' };
    if (name === undefined) {
      const [unexpectedOption] = Object.keys(values);
      return unexpectedOption
        ? createUsageError(`--${unexpectedOption} is an option of "anteroom listen".`)
        : { name: 'serve' };
    }
    if (name !== 'listen') return createUsageError(`Unknown command '${name}'.`);
    if (unexpectedArgument !== undefined)
      return createUsageError(`Unexpected argument '${unexpectedArgument}'.`);
    const { 'forward-to': forwardTo, 'notify-only': notifyOnly, ...rest } = values;
    if (!forwardTo) return createUsageError('listen needs --forward-to URL.');
    return { name, options: { forwardTo, notifyOnly, ...rest } };
  } catch (error) {
    // Keeps the first sentence: the rest of Node's message is about `--`, which does not apply.
    return createUsageError(`${(error as Error).message.split(/\.\s/)[0]}.`);
  }
}

function createUsageError(message: string): Command {
  return { name: 'usage-error', message };
}
