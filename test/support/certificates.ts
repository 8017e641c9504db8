import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { generate } from 'selfsigned';

const KEY = { keyType: 'ec', algorithm: 'sha256' } as const;

/** A reserved host name, for tests that supply a mock resolver. */
export const RECEIVER_NAME = 'receiver.test';

export interface Identity {
  key: string;
  cert: string;
}

/** Creates a loopback certificate. Without `ca` it is self-signed, and so untrusted. */
export async function createIdentity(ca?: Identity): Promise<Identity> {
  const pems = await generate([{ name: 'commonName', value: 'localhost' }], {
    ...KEY,
    ca,
    extensions: [
      {
        name: 'subjectAltName',
        altNames: [
          { type: 2, value: 'localhost' },
          { type: 2, value: RECEIVER_NAME },
          { type: 7, ip: '127.0.0.1' },
        ],
      },
    ],
  });
  return { key: pems.private, cert: pems.cert };
}

/**
 * Creates a temporary certificate authority in `directory`, and returns the path for
 * `NODE_EXTRA_CA_CERTS`. Node reads that variable at startup, so it affects only child
 * processes.
 */
export async function createAuthority(directory: string): Promise<string> {
  const ca = await generate([{ name: 'commonName', value: 'Anteroom throwaway CA' }], {
    ...KEY,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  const identity = await createIdentity({ key: ca.private, cert: ca.cert });
  writeFileSync(join(directory, 'receiver.json'), JSON.stringify(identity));
  const caFile = join(directory, 'ca.pem');
  writeFileSync(caFile, ca.cert);
  return caFile;
}

/** The loopback certificate that `createAuthority` signed. */
export function createTrustedIdentity(caFile = process.env.NODE_EXTRA_CA_CERTS ?? ''): Identity {
  return JSON.parse(readFileSync(join(dirname(caFile), 'receiver.json'), 'utf8')) as Identity;
}
