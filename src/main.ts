#!/usr/bin/env node
import { HELP, parseCommand } from './cli/arguments.js';
import { StartupError } from './common/errors/startup-error.js';
import { getVersion } from './version.js';

// Registered first, so that a signal during startup still stops the embedded Redis.
const stopSignal = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
});

/** Returns the exit code. Commands are imported lazily, as loading the server takes a second. */
async function runCommand(args: string[]): Promise<number> {
  const command = parseCommand(args);
  switch (command.name) {
    case 'usage-error':
      console.error(`${command.message} See anteroom --help.`);
      return 2;
    case 'help':
      console.log(HELP);
      return 0;
    case 'version':
      console.log(getVersion());
      return 0;
    case 'listen': {
      const { runListenCommand } = await import('./cli/listen.command.js');
      await Promise.race([runListenCommand(command.options), stopSignal]);
      return 0;
    }
    case 'serve': {
      const { runServeCommand } = await import('./cli/serve.command.js');
      await runServeCommand(stopSignal);
      return 0;
    }
  }
}

try {
  process.exit(await runCommand(process.argv.slice(2)));
} catch (error) {
  console.error(error instanceof StartupError ? error.message : error);
  process.exit(1);
}
