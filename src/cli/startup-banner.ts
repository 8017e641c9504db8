import type { Settings } from '../infrastructure/config/config.js';
import { getCredentialsPath, readCredentials } from '../bootstrap/seed/credentials-file.js';

/** Includes keys only if `isTerminal`, since redirected output may be a log. */
export function formatStartupBanner(url: string, settings: Settings, isTerminal: boolean): string {
  const baseUrl = settings.publicUrl ?? url;
  const lines = [`Anteroom is listening on ${url}`, `Console: ${baseUrl}/console`];
  const credentials = settings.adminKey ? undefined : readCredentials(settings.dataDir);
  if (!credentials) return lines.join('\n');

  const path = getCredentialsPath(settings.dataDir);
  const quotedPath = `'${path.replaceAll("'", `'\\''`)}'`;
  const key = isTerminal
    ? credentials.secret_key
    : `$(node -p 'require(process.argv[1]).secret_key' ${quotedPath})`;
  return [
    ...lines,
    ...(isTerminal ? [`Operator's key: ${credentials.admin_key}`] : []),
    `The starter's keys are in ${path}`,
    '',
    'Ask for a seat. The starter fleet has two, so the third call gets a ticket:',
    `curl -X POST ${baseUrl}/api/v1/sessions -H "Authorization: Bearer ${key}"`,
  ].join('\n');
}
