import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { WorkspacesModule } from '../workspaces/workspaces.module.js';
import { AdminKeyVerifier } from './admin-key.verifier.js';
import { AuthHook } from './auth.hook.js';
import { AuthenticationService } from './authentication.service.js';
import { JwksController } from './jwks.controller.js';
import { MeController } from './me.controller.js';
import { SessionTokensService } from './session-tokens.service.js';
import { PrincipalsService } from './principals.service.js';

@Module({
  imports: [DiscoveryModule, WorkspacesModule],
  controllers: [JwksController, MeController],
  providers: [
    AdminKeyVerifier,
    AuthenticationService,
    AuthHook,
    PrincipalsService,
    SessionTokensService,
  ],
  exports: [AdminKeyVerifier, AuthenticationService, SessionTokensService],
})
export class AuthModule {}
