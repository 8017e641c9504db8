import { type DynamicModule, Module, type Type } from '@nestjs/common';
import { CREDENTIAL_VERIFIERS, type CredentialVerifier } from './credential-verifier.js';

interface CredentialVerifiersOptions {
  /** The modules that export `verifiers`. */
  imports: Type[];
  /** Tried in this order. */
  verifiers: Type<CredentialVerifier>[];
}

/** Supplies `AuthenticationService` with verifiers, so that `auth/` need not import their modules. */
@Module({})
export class CredentialVerifiersModule {
  static forRoot({ imports, verifiers }: CredentialVerifiersOptions): DynamicModule {
    return {
      module: CredentialVerifiersModule,
      global: true,
      imports,
      providers: [
        {
          provide: CREDENTIAL_VERIFIERS,
          inject: verifiers,
          useFactory: (...instances: CredentialVerifier[]) => instances,
        },
      ],
      exports: [CREDENTIAL_VERIFIERS],
    };
  }
}
