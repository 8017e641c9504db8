import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccountsModule } from '../accounts/accounts.module.js';
import { WorkspacesModule } from '../workspaces/workspaces.module.js';
import { AdminKeysController } from './admin-keys.controller.js';
import { ApiKeyFormatService } from './api-key-format.service.js';
import { ApiKeyEntity } from './api-key.entity.js';
import { ApiKeyVerifier } from './api-key.verifier.js';
import { ApiKeysService } from './api-keys.service.js';
import { BrowserSessionsController } from './browser-sessions/browser-sessions.controller.js';
import { BrowserSessionsService } from './browser-sessions/browser-sessions.service.js';
import { PortalSessionsController } from './portal-sessions/portal-sessions.controller.js';
import { PortalSessionsService } from './portal-sessions/portal-sessions.service.js';
import { WorkspaceKeysController } from './workspace-keys.controller.js';
import { WorkspaceKeysService } from './workspace-keys.service.js';

@Module({
  imports: [AccountsModule, WorkspacesModule, TypeOrmModule.forFeature([ApiKeyEntity])],
  controllers: [
    AdminKeysController,
    BrowserSessionsController,
    PortalSessionsController,
    WorkspaceKeysController,
  ],
  providers: [
    ApiKeyFormatService,
    ApiKeysService,
    ApiKeyVerifier,
    BrowserSessionsService,
    PortalSessionsService,
    WorkspaceKeysService,
  ],
  exports: [ApiKeysService, ApiKeyVerifier, BrowserSessionsService, PortalSessionsService],
})
export class ApiKeysModule {}
