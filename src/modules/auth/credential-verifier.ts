import type { Principal } from './principal.js';

/** The injection token of the `CredentialVerifier[]` that `AppModule` lists. */
export const CREDENTIAL_VERIFIERS = Symbol('CREDENTIAL_VERIFIERS');

/**
 * Returns the current principal of a verified credential, or null if it has been revoked. It reads
 * only cached rows: `verify` has already done the hashing and the signature check.
 */
export type PrincipalResolver = () => Promise<Principal | null>;

/** Verifies one type of credential. */
export interface CredentialVerifier {
  /** Returns undefined if `token` is forged or of another type, or throws an `ApiError` with the cause. */
  verify(token: string): Promise<PrincipalResolver | undefined> | PrincipalResolver | undefined;
}
