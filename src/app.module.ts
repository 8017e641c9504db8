import { type DynamicModule, Module } from '@nestjs/common';
import { SeedModule } from './bootstrap/seed/seed.module.js';
import type { Config } from './infrastructure/config/config.js';
import { InfrastructureModule } from './infrastructure/infrastructure.module.js';
import { AccountsModule } from './modules/accounts/accounts.module.js';
import { ApiKeyVerifier } from './modules/api-keys/api-key.verifier.js';
import { ApiKeysModule } from './modules/api-keys/api-keys.module.js';
import { BrowserSessionsService } from './modules/api-keys/browser-sessions/browser-sessions.service.js';
import { PortalSessionsService } from './modules/api-keys/portal-sessions/portal-sessions.service.js';
import { AdminKeyVerifier } from './modules/auth/admin-key.verifier.js';
import { AuditModule } from './modules/audit/audit.module.js';
import { AuthModule } from './modules/auth/auth.module.js';
import { CredentialVerifiersModule } from './modules/auth/credential-verifiers.module.js';
import { SessionTokensService } from './modules/auth/session-tokens.service.js';
import { DeadlinesModule } from './modules/deadlines/deadlines.module.js';
import { FleetConfigModule } from './modules/fleet-config/fleet-config.module.js';
import { FleetsModule } from './modules/fleets/fleets.module.js';
import { GateModule } from './modules/gate/gate.module.js';
import { HealthModule } from './modules/health/health.module.js';
import { IdTokenVerifier } from './modules/issuers/id-token.verifier.js';
import { IssuersModule } from './modules/issuers/issuers.module.js';
import { MetricsModule } from './modules/metrics/metrics.module.js';
import { PagesModule } from './modules/pages/pages.module.js';
import { RateLimitModule } from './modules/rate-limit/rate-limit.module.js';
import { SeatQueueModule } from './modules/seat-queue/seat-queue.module.js';
import { UsageModule } from './modules/usage/usage.module.js';
import { WalkInModule } from './modules/walk-in/walk-in.module.js';
import { WebhooksModule } from './modules/webhooks/webhooks.module.js';
import { WorkspacesModule } from './modules/workspaces/workspaces.module.js';
import { ImpactModule } from './modules/impact/impact.module.js';

@Module({
  imports: [
    AccountsModule,
    ApiKeysModule,
    AuditModule,
    AuthModule,
    DeadlinesModule,
    FleetConfigModule,
    FleetsModule,
    GateModule,
    HealthModule,
    ImpactModule,
    IssuersModule,
    MetricsModule,
    PagesModule,
    RateLimitModule,
    SeatQueueModule,
    UsageModule,
    WalkInModule,
    WebhooksModule,
    WorkspacesModule,
    SeedModule,
    CredentialVerifiersModule.forRoot({
      imports: [ApiKeysModule, AuthModule, IssuersModule],
      verifiers: [
        AdminKeyVerifier,
        ApiKeyVerifier,
        BrowserSessionsService,
        PortalSessionsService,
        SessionTokensService,
        IdTokenVerifier,
      ],
    }),
  ],
})
export class AppModule {
  static forRoot(config: Config): DynamicModule {
    return { module: AppModule, imports: [InfrastructureModule.forRoot(config)] };
  }
}
