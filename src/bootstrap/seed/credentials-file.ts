import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface SeedCredentials {
  admin_key: string;
  secret_key: string;
  publishable_key: string;
  workspace_id: string;
  fleet_id: string;
}

export function getCredentialsPath(dataDir: string): string {
  return join(dataDir, 'credentials.json');
}

/** Returns undefined if the installation was not seeded, or the operator deleted the file. */
export function readCredentials(dataDir: string): SeedCredentials | undefined {
  const path = getCredentialsPath(dataDir);
  if (!existsSync(path)) return undefined;
  return JSON.parse(readFileSync(path, 'utf8')) as SeedCredentials;
}
