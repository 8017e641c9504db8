import { createHash, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Config } from '../../infrastructure/config/config.js';
import type { Principal } from './principal.js';
import type { PrincipalResolver, CredentialVerifier } from './credential-verifier.js';

const OPERATOR_PRINCIPAL: Principal = {
  id: 'operator',
  kind: 'operator',
  name: 'ADMIN_KEY',
  scopes: new Set(['operator']),
};

const hashKey = (key: string): Buffer => createHash('sha256').update(key).digest();

@Injectable()
export class AdminKeyVerifier implements CredentialVerifier {
  private readonly expectedHash: Buffer;

  constructor(config: Config) {
    this.expectedHash = hashKey(config.adminKey);
  }

  verify(token: string): PrincipalResolver | undefined {
    if (!timingSafeEqual(hashKey(token), this.expectedHash)) return undefined;
    return () => Promise.resolve(OPERATOR_PRINCIPAL);
  }
}
